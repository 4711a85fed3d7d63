"""Each option, declared once. Nothing here loads a numeric library."""
