"""The shipped configs. They are installed as `spacy_biaffine.configs`."""
