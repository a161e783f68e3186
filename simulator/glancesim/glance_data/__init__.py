"""Glance logs, the VTS extractor, metrics and guidelines. It knows nothing of the simulator."""
