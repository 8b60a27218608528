"""The retention order network."""
