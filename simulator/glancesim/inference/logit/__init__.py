"""Estimating the focal-point logit."""
