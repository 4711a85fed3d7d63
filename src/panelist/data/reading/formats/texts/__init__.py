"""Tables and matrices that are written as text."""
