"""Each command's options, described once. Nothing here imports a heavy library, so help is instant."""
