"""What the focal-point logit implies, worked out exactly, and the same measures on observed fixations."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import entropy

from glancesim.compiled.records import Floats, blank
from glancesim.errors import InputError
from glancesim.models.glances.logit import (
    FIRST_OFF_PATH,
    LONGEST_STAY,
    PAPER_POINTS,
    STAGE_S,
    Cue,
    Focal,
    Focus,
    Intention,
    Logit,
    demand,
)
from glancesim.parameters import explained, member

_NAMES = pd.Index([point.name.lower() for point in Focal][:PAPER_POINTS])


class GazeModel:
    """Wong's eight focal points under the logit alone, in traffic that stays as it is.

    Args:
        logit: the coefficients, as in a study's `[driver.logit]`; the defaults if left out.
        intention: `keep_lane` or `change_lane`.
        cues: what each focal point holds, such as `{"lane_reaction": ["occupied", "decelerating"]}`.
    """

    def __init__(
        self,
        logit: Logit | Mapping[str, object] | None = None,
        intention: str = "keep_lane",
        cues: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        with explained("GazeModel"):
            odds = Logit.model_validate(logit or {}).odds()[member(Intention, intention)]
        focus = blank(Focus)[0]
        for point, present in (cues or {}).items():
            focus["cues"] |= sum({1 << member(Cue, cue) for cue in present}) << member(Focal, point) * len(Cue)
        demands = np.empty((LONGEST_STAY, PAPER_POINTS, PAPER_POINTS))
        for stage, origin, point in np.ndindex(demands.shape):
            focus["point"] = origin
            focus["enduring"] = stage + 1
            demands[stage, origin, point] = demand(odds, focus, point)
        self._choices = demands / demands.sum(axis=-1, keepdims=True)
        self._stays = np.diagonal(self._choices, axis1=1, axis2=2)
        self._survival = np.cumprod(np.vstack([np.ones(PAPER_POINTS), self._stays[:-1]]), axis=0)

    def transition_matrix(self, enduring: float = 1) -> pd.DataFrame:
        """Equation 4 after so many stages on the row's focal point, which may be infinitely many (Table 3)."""
        if not (enduring >= 1 and (enduring == np.inf or enduring % 1 == 0)):
            raise InputError(f"enduring: {enduring} is not a number of stages; use 1, 2, … or math.inf")
        return pd.DataFrame(self._choices[int(min(enduring, LONGEST_STAY)) - 1], _NAMES, _NAMES)

    def stay_probabilities(self, stages: int = 15) -> pd.DataFrame:
        """The chance of staying once more, by the stages already spent (Table 4)."""
        return pd.DataFrame(self._stays[:stages].T, _NAMES, pd.RangeIndex(1, min(stages, LONGEST_STAY) + 1))

    def shifts(self) -> pd.DataFrame:
        """Where a fixation on the row's focal point is followed by the next."""
        leaving = np.einsum("so,sop->op", self._survival, self._choices) * (1 - np.eye(PAPER_POINTS))
        return pd.DataFrame(leaving / leaving.sum(axis=1, keepdims=True), _NAMES, _NAMES)

    def summary(self) -> pd.DataFrame:
        """By focal point: `mean_stages`, `mean_s`, `time_share`, `fixations_per_minute` and `equation6_stages`.

        Equation 6 takes the conditional stay probabilities for survival, so it overstates the true means.
        """
        stages = self._survival.sum(axis=0)
        fixations = self._fixation_shares()
        table = _summary(pd.Series(fixations, _NAMES), pd.Series(fixations * stages * STAGE_S, _NAMES))
        return table.assign(mean_stages=stages, equation6_stages=1 + self._stays.sum(axis=0))

    def scan_paths(self, length: int = 3) -> "pd.Series[float]":
        """The probability of each run of so many fixations, the likeliest first."""
        if not 1 <= length <= 6:
            raise InputError(f"length: {length} is out of range; use 1 to 6 fixations")
        paths = self._fixation_shares()
        shifts = self.shifts().to_numpy()
        for _ in range(length - 1):
            paths = paths[..., None] * shifts
        found = pd.Series(paths.ravel(), pd.MultiIndex.from_product([_NAMES] * length), name="probability")
        return found[found > 0].sort_values(ascending=False)

    def entropy(self) -> "pd.Series[float]":
        """Stationary and transition gaze entropy over fixations, in bits."""
        return _entropies(self._fixation_shares()[:, None] * self.shifts().to_numpy())

    def _fixation_shares(self) -> Floats:
        balance = np.vstack([self.shifts().to_numpy().T - np.eye(PAPER_POINTS), np.ones(PAPER_POINTS)])
        return np.asarray(np.linalg.lstsq(balance, np.eye(PAPER_POINTS + 1)[-1])[0].clip(0), np.float64)


@cache
def on_path_shares() -> Floats:
    """The share of on-path time at each of F1–F6, on an empty road."""
    shares = GazeModel().summary().time_share.to_numpy()[:FIRST_OFF_PATH]
    return np.asarray(shares / shares.sum())


def fixation_summary(fixations: pd.DataFrame) -> pd.DataFrame:
    """`mean_s`, `time_share` and `fixations_per_minute` by area, from a log such as `model.fixations`."""
    durations = fixations.groupby("area", observed=True).duration_s
    return _summary(durations.size(), durations.sum())


def gaze_entropy(fixations: pd.DataFrame) -> "pd.Series[float]":
    """Stationary and transition gaze entropy, in bits, from a log in order of time."""
    following = fixations.groupby(["driver", "segment"], observed=True).area.shift(-1)
    return _entropies(pd.crosstab(fixations.area, following).to_numpy(np.float64))


def _summary(counts: "pd.Series[Any]", time_s: "pd.Series[Any]") -> pd.DataFrame:
    total_s = time_s.sum()
    return pd.DataFrame(
        {"mean_s": time_s / counts, "time_share": time_s / total_s, "fixations_per_minute": 60 * counts / total_s}
    )


def _entropies(joint: Floats) -> "pd.Series[float]":
    stationary = float(entropy(joint.sum(axis=1), base=2))
    return pd.Series({"stationary": stationary, "transition": float(entropy(joint.ravel(), base=2)) - stationary})
