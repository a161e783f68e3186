"""The Bayesian mixed models of glances."""
