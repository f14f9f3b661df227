"""What is kept between runs: one visitor's workspace and session, and the tokenizers that all share."""
