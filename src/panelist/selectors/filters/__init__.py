"""Selectors that fit no model."""
