"""Rerank LC-MS/MS candidates by predicted retention time and fragment spectrum."""

__version__ = "0.1.0"
