"""What a cell says, and whether a column holds numbers, categories or genotypes."""
