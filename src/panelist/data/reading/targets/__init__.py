"""From the outcome's columns to an `Outcome`."""
