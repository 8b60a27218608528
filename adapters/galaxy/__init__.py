"""Galaxy tools, generated from the commands' options, and the program that runs their jobs."""
