"""Thinc layers and registered architectures: the bridge between Docs and torch."""
