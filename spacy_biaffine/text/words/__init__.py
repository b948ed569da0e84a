"""Which syllables make one word."""
