"""Registers the candidate readers."""
