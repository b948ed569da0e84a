"""Parse a corpus: in one process, in several, or on a Dask cluster."""
