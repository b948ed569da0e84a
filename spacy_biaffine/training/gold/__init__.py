"""Which gold trees a run learns from: the open Vietnamese treebanks, cleaned and kept apart."""
