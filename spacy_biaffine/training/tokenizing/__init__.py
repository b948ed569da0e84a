"""Fit the tokenizer's word boundaries and its restorer."""
