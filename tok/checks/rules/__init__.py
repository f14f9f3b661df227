"""The checks themselves, with a file for each family of defects."""
