"""Feature selectors, as scikit-learn estimators."""
