"""A response model of your own: the Fuzzy Safety Model (Mattas et al. 2020, Accid. Anal. Prev. 148, 105794)."""

import numba

import glancesim as gs

SOURCE = "the JRC's reference implementation"


@numba.njit
def unsafety(gap_m: float, safe_m: float, unsafe_m: float) -> float:
    return min(max((safe_m - gap_m) / max(safe_m - unsafe_m, 1e-9), 0.0), 1.0)


class FuzzySafety(gs.Response):
    reaction_s: float = gs.number(0.75, "s", SOURCE, within=(0, 5))
    comfortable_mps2: float = gs.number(4.0, "m/s²", SOURCE, within=(1, 6))
    lead_decel_mps2: float = gs.number(7.0, "m/s²", SOURCE, within=(1, 15))
    margin_m: float = gs.number(2.0, "m", SOURCE, within=(0, 10))
    decel_mps2: float = gs.number(6.0, "m/s²", SOURCE, within=(1, 15))
    jerk_mps3: float = gs.number(12.65, "m/s³", SOURCE, within=(1, 100))

    def step(self, mind: gs.Mind) -> None:
        tau, soft, hard = self.reaction_s, self.comfortable_mps2, self.decel_mps2
        gap, speed, closing = mind.gap_m, mind.speed_mps, mind.speed_mps - mind.lead_speed_mps
        # Proactive: could it stop if the lead braked hard now?
        used = speed * tau - mind.lead_speed_mps**2 / (2 * self.lead_decel_mps2) + self.margin_m
        proactive = unsafety(gap, used + speed**2 / (2 * soft) + self.margin_m, used + speed**2 / (2 * hard))
        # Critical: could it match the speed that the lead has now?
        later, critical = closing + max(mind.accel_mps2, -soft) * tau, 0.0
        if closing > 0 > later:
            critical = 1.0 if gap < closing**2 / (-2 * mind.accel_mps2) else 0.0
        elif closing > 0:
            used = (closing + later) / 2 * tau
            critical = unsafety(gap, used + later**2 / (2 * soft), used + later**2 / (2 * hard))
        mind.decel_mps2 = soft + critical * (hard - soft) if critical > 0 else proactive * soft
        if mind.decel_mps2 > 0:
            gs.press(mind, mind.time_s + tau)
