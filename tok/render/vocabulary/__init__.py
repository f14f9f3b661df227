"""What the Vocabulary page draws."""
