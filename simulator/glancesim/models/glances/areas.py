"""The focal point that an off-path area in a user's data stands for."""

from glancesim.models.glances.logit import Focal

_OUTSIDE = ("window", "forward", "roadside")


def off_path_point(label: str) -> Focal:
    """By its name: any mirror; the roadside for a window or a look ahead to one side; else inside the vehicle."""
    if "mirror" in label.casefold():
        return Focal.MIRROR
    return Focal.ROADSIDE if any(word in label.casefold() for word in _OUTSIDE) else Focal.IN_VEHICLE
