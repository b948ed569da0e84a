"""Parses and tables as people and other programs see them."""
