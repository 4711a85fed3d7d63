"""Which single markers go with the outcome. It describes a cohort, and never feeds a panel."""
