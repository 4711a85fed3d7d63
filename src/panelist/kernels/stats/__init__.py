"""Ranks, moments, distances and other summaries of columns."""
