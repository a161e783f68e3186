"""The logit's choices with all that they depended on, for estimating it again from its own output.

One choice is packed into a log entry's 64 bits: five cues for each focal point, and then the fields below.
"""

import numpy as np
import pandas as pd

from glancesim.compiled.jit import rule
from glancesim.compiled.records import Array
from glancesim.models.glances.logit import (
    CUES,
    FIRST_OFF_PATH,
    LONGEST_STAY,
    PAPER_POINTS,
    POINTS,
    Cue,
    Focal,
    Focus,
    Intention,
)

_CHOSEN, _ORIGIN, _SET, _INTENTION, _ENDURING, _END = (POINTS * CUES + bits for bits in (0, 4, 8, 10, 11, 18))
_SETS = pd.Index(["on_path", "off_path", "all"])


@rule
def pack_choice(focus: Focus, origin: int, enduring: int, stop: int, intention: int) -> int:
    choice_set = 0 if stop == FIRST_OFF_PATH else 2 if stop == PAPER_POINTS else 1
    packed = focus.point << _CHOSEN | origin << _ORIGIN | choice_set << _SET | intention << _INTENTION
    stages = focus.glance_stages if choice_set == 1 else min(enduring, LONGEST_STAY)
    return focus.cues | packed | stages << _ENDURING


def choice_table(entries: Array) -> pd.DataFrame:
    """A row per choice. `choice_set` is `on_path` (F1–F6), `off_path` (the other three) or `all` (F1–F8), and
    each cue at each focal point has a column such as `decelerating_lane_reaction`."""
    packed, points = entries["detail"], pd.Index([point.name.lower() for point in Focal])

    def bits(first: int, stop: int) -> Array:
        return np.asarray((packed >> first) & ((1 << stop - first) - 1), np.int8)

    stages = bits(_ENDURING, _END).astype(np.int64)
    is_target = bits(_SET, _INTENTION) == _SETS.get_loc("off_path")
    columns = {
        "time_s": entries["time_s"],
        "intention": pd.Categorical.from_codes(
            bits(_INTENTION, _ENDURING), pd.Index([i.name.lower() for i in Intention])
        ),
        "choice_set": pd.Categorical.from_codes(bits(_SET, _INTENTION), _SETS),
        "previous": pd.Categorical.from_codes(bits(_ORIGIN, _SET), points),
        "enduring": np.where(is_target, 1, stages),
        "glance_stages": np.where(is_target, stages, 0),
        "chosen": pd.Categorical.from_codes(bits(_CHOSEN, _ORIGIN), points),
    }
    for cue in Cue:
        for point, name in enumerate(points):
            columns[f"{cue.name.lower()}_{name}"] = bits(point * CUES + cue, point * CUES + cue + 1).astype(bool)
    return pd.DataFrame(columns)
