"""From the tasks' records to held-out scores, the choice among them, and its checks."""
