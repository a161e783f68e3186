"""The live viewer: Mesa's SolaraViz, served to this machine alone."""
