"""What the package raises for bad input and missing libraries."""


class InputError(ValueError):
    """A file, a pipeline or a setting cannot be used. The message names the place and the cause."""


class InputWarning(UserWarning):
    """Part of the input was left out, or will be parsed poorly."""


# What the slim install leaves out, by import name.
FULL_INSTALL = ("torch", "transformers", "spacy_transformers", "pyvi", "build", "pooch")
NEEDS_FULL_INSTALL = (
    "Training, packaging and transformer pipelines need the full install: "
    "pip install torch transformers spacy-transformers pyvi build pooch"
)


def require_torch() -> None:
    try:
        import torch  # noqa: F401
    except ImportError:
        raise InputError(NEEDS_FULL_INSTALL) from None
