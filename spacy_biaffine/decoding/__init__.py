"""Decoders over arrays of scores."""
