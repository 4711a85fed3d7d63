"""Settings, tasks, executors, checkpoints, models and results."""
