"""The functions of the Python interface."""
