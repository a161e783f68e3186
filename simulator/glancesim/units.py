"""Constants of conversion. Inside the engine everything is SI."""

KMH = 1 / 3.6
"""One km/h, in m/s."""

HOUR_S = 3600.0
GRAVITY_MPS2 = 9.81
