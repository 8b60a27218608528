"""Calibrators: from retention order to minutes."""
