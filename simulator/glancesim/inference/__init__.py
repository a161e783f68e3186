"""Recorded data beside the model, and the model estimated from it."""
