"""What the measures of several kinds of outcome share, and the stability of a panel."""
