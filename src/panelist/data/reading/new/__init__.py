"""New samples, read in the columns and codes that a model asks for."""
