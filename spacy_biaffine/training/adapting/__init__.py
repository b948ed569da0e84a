"""Fine-tune a pipeline: start from it, blend with it, calibrate and check the result."""
