"""Which rows are studied: the user's tests, quality controls, and a patient's visits."""
