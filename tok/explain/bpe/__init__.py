"""Byte-pair encoding: how merges are applied, and how they are learned."""
