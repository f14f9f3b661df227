"""Learning BPE merges at full speed. `explain/bpe/training.py` does the same in a form for students to read."""
