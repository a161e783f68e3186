"""Tables, output folders and their provenance."""
