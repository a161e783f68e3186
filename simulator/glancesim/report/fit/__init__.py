"""A fitted driver model."""
