"""Models held against recordings: monitors over a glance log, and brake onsets."""
