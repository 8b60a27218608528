"""The typed records that cross the hooks."""
