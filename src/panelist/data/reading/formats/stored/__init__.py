"""Workbooks, and other programs' binary files."""
