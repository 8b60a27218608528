"""Registers the built-in batch model."""
