"""Which rows are samples and which columns features, in the data and in its sample sheet."""
