"""Native nodes for OpenMS's TOPP and TOPPAS."""
