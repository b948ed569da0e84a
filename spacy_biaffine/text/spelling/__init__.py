"""What the writer meant: diacritics, chat spellings and stretched letters."""
