"""What differs between the parsers: gold data, decoding, loss and scores.

Only a task's `loss.py` imports torch, and spaCy is imported where it is called, so that commands
can ask a task about files before any model is loaded.
"""
