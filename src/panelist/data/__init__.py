"""Readers, the data set, and its preparation for fitting."""
