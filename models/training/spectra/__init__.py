"""Training of the spectrum network."""
