"""Each detector proposes entries, and knows nothing of options or of questions."""
