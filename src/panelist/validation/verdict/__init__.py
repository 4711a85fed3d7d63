"""Which pipeline wins, and what that shows."""
