"""Predicted spectral libraries: from rows to records, and from records to files."""
