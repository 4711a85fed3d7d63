"""Losses of linear models, and their solvers."""
