"""The files of a Hugging Face model folder."""
