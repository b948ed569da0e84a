"""Corpus readers, augmenters, the optimizer, vectors and distillation."""
