"""A time to an event that may be censored."""
