"""What a table means. `interpret.py` is the way through it."""
