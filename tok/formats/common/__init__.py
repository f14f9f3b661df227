"""The usual pipeline of each algorithm, for the formats that hold only a vocabulary."""
