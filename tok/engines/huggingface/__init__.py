"""The adapter for the `tokenizers` library."""
