"""Motion, following and changing lanes."""
