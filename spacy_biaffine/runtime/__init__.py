"""Prediction from saved weights, with ONNX Runtime and numpy alone.

No int8 scale depends on the rest of a batch, so a sentence parses the same alone and with others.
"""
