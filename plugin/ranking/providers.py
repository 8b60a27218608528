"""Registers the built-in kinds of evidence."""
