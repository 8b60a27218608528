"""Everything that faces outward: the command line, other tools' files and the host platforms."""
