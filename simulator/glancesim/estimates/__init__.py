"""From runs and drives to metrics, each with its intervals."""
