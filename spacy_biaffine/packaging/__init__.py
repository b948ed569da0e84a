"""Getting data in and pipelines out: downloads, export and wheels."""
