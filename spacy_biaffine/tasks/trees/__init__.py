"""Dependency trees: one head for each word, and one root."""
