"""What is learned from raw text before the parser: word vectors and ELMo."""
