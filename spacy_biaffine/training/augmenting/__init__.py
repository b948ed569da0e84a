"""Make treebank sentences look like real text."""
