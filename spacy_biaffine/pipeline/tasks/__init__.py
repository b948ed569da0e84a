"""What differs between the parsers on the side of the Doc: reading gold, and writing the parse."""
