"""The formats that the tiktoken library runs."""
