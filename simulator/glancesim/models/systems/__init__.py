"""Assistance systems. The built-in ones are plug-ins like any other."""
