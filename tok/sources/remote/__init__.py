"""Tokenizers that are downloaded: from the Hugging Face Hub, and from OpenAI."""
