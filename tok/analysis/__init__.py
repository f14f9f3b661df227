"""Statistics and tables about a tokenizer or a text, with no drawing."""
