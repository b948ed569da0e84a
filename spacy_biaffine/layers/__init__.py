"""Thinc layers and registered architectures: the bridge from Docs to torch and to the runtime."""
