"""Running tasks: on threads or a cluster, within memory, and resumably."""
