"""Selection by support vector machines."""
