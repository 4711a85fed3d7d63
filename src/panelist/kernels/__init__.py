"""Numba only: arrays in, arrays out, no names, no I/O."""
