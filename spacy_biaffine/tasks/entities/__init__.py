"""Named entities, which a head on the tree parser tags word by word."""
