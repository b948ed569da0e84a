"""Int8 inference on the CPU through ONNX Runtime.

No activation's scale depends on the rest of its batch, so a sentence parses the same alone and
with others.
"""
