"""Models whose score is a weighted sum: the lasso, ridge and stagewise regression."""
