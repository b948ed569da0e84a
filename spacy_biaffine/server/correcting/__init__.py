"""Correct the parses of a file's sentences, and save them as a treebank.

The page holds the draft that is being corrected, and sends it with each request. So the server
keeps nothing that a restart would lose: the input and the output file are all its state.
"""
