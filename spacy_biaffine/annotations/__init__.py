"""What a parse is: sentences, edges, constituents and their places on a Doc."""
