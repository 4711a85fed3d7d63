"""The kinds of outcome. Each has its rows, a metric and a calibrator; see `base.py`."""
