"""The spectrum network."""
