"""Choosing a method for a list of compounds."""
