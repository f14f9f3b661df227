"""What is wrong with a tokenizer: one file for each family of defects."""
