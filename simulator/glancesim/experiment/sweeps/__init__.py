"""Many variants of a study."""
