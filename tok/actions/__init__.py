"""Fix, extend, prune and convert, each from the request to files that have been read back."""
