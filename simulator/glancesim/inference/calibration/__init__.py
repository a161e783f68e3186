"""Estimating a response model from recordings of real driving."""
