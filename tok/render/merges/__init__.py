"""What the Merge trees page draws."""
