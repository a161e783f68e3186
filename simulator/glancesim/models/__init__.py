"""The rules of drivers and systems, each beside its parameters and its source."""
