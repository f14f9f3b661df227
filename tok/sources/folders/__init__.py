"""Picks the files of one tokenizer from a folder, a zip or an upload, and reads them."""
