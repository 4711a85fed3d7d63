"""The dual of the support vector machine."""
