"""The questions after the panel, as a study asks them. `answers.py` is the way through."""
