"""Selection by the lasso and by stagewise regression."""
