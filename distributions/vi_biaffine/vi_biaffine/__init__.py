"""The pipeline that is bundled with spacy-biaffine."""

from spacy_biaffine import load

__all__ = ["load"]
