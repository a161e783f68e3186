"""Recorded data beside the model: glance logs against the reference, monitors over a log, and brake onsets."""
