"""Text and bytes: labels, spellings, grapheme clusters and split patterns."""
