"""What a tokenizer makes of a text or a corpus."""
