"""One typed description of each command's options. Nothing here imports more than the standard library."""
