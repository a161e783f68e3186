"""When drivers look away, and where they look."""
