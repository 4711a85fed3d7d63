"""Asking the questions after the panel: of a study in `answers.py`, and in `new_cohort.py`."""
