"""When drivers brake, and how hard."""
