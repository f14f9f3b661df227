"""What the Special tokens page draws."""
