"""The HTTP interface and its page. It needs the `serve` extra."""
