"""Readers and writers of tokenizer files, with a folder for each family of formats."""
