"""Tables and statistics of one tokenizer's tokens."""
