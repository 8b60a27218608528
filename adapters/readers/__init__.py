"""Readers of other tools' candidate lists."""
