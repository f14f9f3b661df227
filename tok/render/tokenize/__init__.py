"""What the Tokenize page draws."""
