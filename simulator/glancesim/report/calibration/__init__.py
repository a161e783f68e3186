"""A calibration of the driver."""
