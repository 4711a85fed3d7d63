"""From a file to a table of named samples, with a kind for each column."""
