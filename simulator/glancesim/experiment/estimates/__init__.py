"""From runs to metrics, with their intervals."""
