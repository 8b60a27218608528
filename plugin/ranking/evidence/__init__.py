"""The built-in kinds of evidence."""
