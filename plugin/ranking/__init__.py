"""Evidence about candidates, and how it adds up to ranks."""
