"""The commands that write a changed tokenizer to a folder."""
