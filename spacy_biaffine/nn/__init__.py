"""Torch modules. Nothing here sees a Doc."""
