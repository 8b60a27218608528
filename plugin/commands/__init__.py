"""One module for each command; each is also a function of the Python API."""
