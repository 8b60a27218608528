"""Training of the retention network."""
