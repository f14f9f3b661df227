"""The files that learners write, and those of minbpe."""
