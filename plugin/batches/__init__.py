"""Batch and plate effects: from a table to a batch model, and back."""
