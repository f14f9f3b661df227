"""From bytes to text, JSON and rows, without the debris of copying and pasting."""
