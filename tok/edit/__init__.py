"""Edits, each of which makes a new `Spec` from an old one."""
