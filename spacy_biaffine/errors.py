"""The one exception that the package raises for bad input."""


class InputError(ValueError):
    """A file, a pipeline or a setting cannot be used. The message names the place and the cause."""
