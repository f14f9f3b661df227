"""From a `Spec` to files."""
