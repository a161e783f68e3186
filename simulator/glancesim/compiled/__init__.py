"""Compiling rules, the records that they work on, and random streams."""
