"""A measured quantity."""
