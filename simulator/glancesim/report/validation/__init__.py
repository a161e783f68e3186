"""A validation."""
