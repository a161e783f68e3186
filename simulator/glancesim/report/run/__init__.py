"""A study's result."""
