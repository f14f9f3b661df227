"""How tokenizers differ from each other."""
