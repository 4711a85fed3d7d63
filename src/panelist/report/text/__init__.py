"""Numbers, names and phrases, as pages and the terminal give them."""
