"""Whole pages, and what the terminal prints."""
