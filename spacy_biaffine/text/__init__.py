"""Normalising, word boundaries and sentence boundaries, in plain Python."""
