"""General file formats: tables, methods and spectra."""
