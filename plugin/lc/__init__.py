"""What elute knows of liquid chromatography: columns, solvents and additives."""
