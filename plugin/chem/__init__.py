"""Structures, formulas, adducts and collision energies."""
