"""The `spacy-biaffine` command. Modules import what is heavy when their command runs."""
