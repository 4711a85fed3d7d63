"""Small marker panels from few subjects, with a figure that holds in the next cohort."""
