"""How long recorded glances last in each context, and where they go."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import softmax

from glancesim.compiled.records import Floats
from glancesim.models.glances.context import SLOWEST_MPS, open_road_shares
from glancesim.models.glances.logit import FIRST_OFF_PATH, TARGET_TERMS, Focal, Logit, stages_in, target_design
from glancesim.models.glances.scanpaths import on_path_shares
from glancesim.models.mind import TICK_S

CONTEXT_TERMS = ("speed_exponent", "headway_exponent")
LOGIT_TERMS = ("in_vehicle_asc", *TARGET_TERMS, "lane_change_mirror")
# Closed eyes have no target, and a look ahead to one side may be at the next lane, which the model counts as on-path.
_NO_TARGET = "closed|forward"
_FEWEST_GLANCES, _FEWEST_OF_A_KIND = 100, 20


class GlanceFit:
    """Over whole off-path glances in moving traffic. It estimates only the terms that they identify."""

    def __init__(self, drives: pd.DataFrame, drivers: pd.Index) -> None:
        self.glances = glances = _whole_glances(drives)
        self._driver = drivers.get_indexer(pd.Index(glances.driver))
        shares = [open_road_shares(*context) for context in zip(glances.speed_mps, glances.gap_m, strict=True)]
        self._context = np.log(np.reshape(shares, (-1, 2)))
        self._has_target = np.array(glances.target >= FIRST_OFF_PATH)

        is_enough = len(glances) >= _FEWEST_GLANCES
        varies = (self._context < 0).sum(axis=0) >= _FEWEST_OF_A_KIND
        self._context_terms = np.flatnonzero(
            is_enough & varies & (self._context.std(axis=0) > 0.05 if is_enough else 0)
        )
        targets = np.bincount(glances.target[self._has_target], minlength=len(Focal))[FIRST_OFF_PATH:]
        signalled = glances.signalling[self._has_target].sum() >= _FEWEST_OF_A_KIND
        self._logit_terms = len(LOGIT_TERMS) - (not signalled) if targets.min() >= _FEWEST_OF_A_KIND else 0

        aimed = glances[self._has_target]
        situation, kinds = pd.MultiIndex.from_arrays([aimed.duration_s.map(stages_in), aimed.signalling]).factorize()
        self._choice = situation * len(targets) + aimed.target.to_numpy() - FIRST_OFF_PATH
        self._design = _design(np.array([kind[0] for kind in kinds]), np.array([kind[1] for kind in kinds]))

    def estimates(self, weights: Floats) -> dict[str, float]:
        return self._context_estimates(weights[self._driver]) | self._logit_estimates(weights[self._driver])

    def _context_estimates(self, weights: Floats) -> dict[str, float]:
        if not len(self._context_terms):
            return {}
        design = np.column_stack([self._context[:, self._context_terms], np.ones(len(weights))])
        root = np.sqrt(weights)
        found = np.linalg.lstsq(design * root[:, None], np.log(self.glances.duration_s) * root)[0]
        return {CONTEXT_TERMS[term]: float(value) for term, value in zip(self._context_terms, found, strict=False)}

    def _logit_estimates(self, weights: Floats) -> dict[str, float]:
        """The point that the eyes left is not recorded, so the likelihood averages over Wong's on-path points."""
        if not self._logit_terms:
            return {}
        design = self._design[..., : self._logit_terms]
        counts = np.bincount(self._choice, weights[self._has_target], design[..., 0].size).reshape(design.shape[:2])
        constants = Logit(in_vehicle_asc=0.0).asc()[:FIRST_OFF_PATH, None, FIRST_OFF_PATH:]
        origins = on_path_shares()

        def surprise(values: Floats) -> float:
            shares = np.tensordot(origins, softmax(constants + design @ values, axis=-1), 1)
            return -float(np.sum(counts * np.log(shares)))

        first = np.append(constants[..., :2].mean(), np.zeros(self._logit_terms - 1))
        return dict(zip(LOGIT_TERMS, minimize(surprise, first, method="L-BFGS-B").x.tolist(), strict=False))


def _design(stages: Floats, signalling: Floats) -> Floats:
    """By situation, off-path point and `LOGIT_TERMS`."""
    design = np.zeros((len(stages), len(Focal), len(LOGIT_TERMS)))
    design[:, Focal.IN_VEHICLE, 0] = 1
    design[..., 1:-1] = target_design(stages)
    design[:, Focal.MIRROR, -1] = signalling
    return design[:, FIRST_OFF_PATH:]


def _whole_glances(drives: pd.DataFrame) -> pd.DataFrame:
    """A glance's target is where most of it went. With the indicator on, a look through a side window is a check of the
    next lane, which is what the model's mirror shows."""
    zone = (drives.point >= FIRST_OFF_PATH).astype(int).where(drives.point.notna(), -1)
    glance = (zone.diff().ne(0) | drives.recording.diff().ne(0)).cumsum()
    starts = drives.assign(zone=zone, glance=glance).drop_duplicates("glance").set_index("glance")
    is_whole = starts.zone.eq(1) & (starts.speed_mps >= SLOWEST_MPS)
    for side in (-1, 1):
        is_whole &= starts.zone.shift(side).eq(0) & starts.recording.shift(side).eq(starts.recording)
    glances = starts.loc[is_whole, ["driver", "speed_mps", "gap_m", "signalling"]].fillna({"gap_m": np.inf})
    glances["duration_s"] = glance.value_counts().reindex(glances.index) * TICK_S

    ticks = drives.loc[glance.isin(glances.index), ["gaze", "point"]].assign(glance=glance)
    main = ticks.value_counts().reset_index().drop_duplicates("glance").set_index("glance").reindex(glances.index)
    target = main.point.mask(glances.signalling & main.point.eq(Focal.ROADSIDE), float(Focal.MIRROR))
    return glances.assign(target=target.mask(main.gaze.astype(str).str.contains(_NO_TARGET), -1).astype(int))
