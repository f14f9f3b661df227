"""What a teacher sets and marks: homework on training, and practice questions."""
