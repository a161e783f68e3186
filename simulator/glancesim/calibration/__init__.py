"""Estimating the naturalistic driver from recordings of real driving."""
