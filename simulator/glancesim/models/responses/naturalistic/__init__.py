"""The default driver, estimated from naturalistic recordings."""
