"""Registers the HTML report."""
