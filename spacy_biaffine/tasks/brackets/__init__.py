"""Constituents, by the two-stage tree CRF of Zhang et al. (2020): brackets first, then labels.

A span is the pair of its end, as dependent, and its start, as head. ROOT stands for fencepost 0.
"""
