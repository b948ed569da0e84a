"""The tokenizer and the components: Doc in, Doc out."""
