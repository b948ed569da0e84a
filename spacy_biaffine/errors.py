"""What the package raises for bad input and missing libraries."""


class InputError(ValueError):
    """A file, a pipeline or a setting cannot be used. The message names the place and the cause."""


class InputWarning(UserWarning):
    """Part of the input was left out, or will be parsed poorly."""


# What the `train` extra brings, by import name.
TRAIN_EXTRA = ("torch", "transformers", "spacy_transformers", "pyvi", "gensim", "pooch")
NEEDS_TRAIN_EXTRA = (
    'Training and transformer pipelines need the train extra: pip install ".[train]" in a '
    'checkout, or pip install "WHEEL[train]".'
)


def require_torch() -> None:
    try:
        import torch  # noqa: F401
    except ImportError:
        raise InputError(NEEDS_TRAIN_EXTRA) from None
