"""One run, as a figure and as a moving picture."""
