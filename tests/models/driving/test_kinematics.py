import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from glancesim.models.driving.kinematics import ramp_speed_lost, required_decel, time_to_contact

speeds = st.floats(1, 40)


def least_gap(gap_m, speed, decel, lead_speed, lead_decel):
    def distance(speed, decel):
        moving_s = np.minimum(time_s, speed / decel if decel else np.inf)
        return speed * moving_s - decel * moving_s**2 / 2

    time_s = np.linspace(0, speed / decel, 20_001)
    return (gap_m + distance(lead_speed, lead_decel) - distance(speed, decel)).min()


@given(st.floats(1, 150), speeds, speeds | st.just(0.0), st.floats(0.1, 9) | st.just(0.0))
def test_the_required_deceleration_just_avoids_contact(gap_m, speed, lead_speed, lead_decel):
    required = required_decel(gap_m, speed, lead_speed, -lead_decel)
    assume(required > 0.05)
    assert least_gap(gap_m, speed, required, lead_speed, lead_decel) == pytest.approx(0, abs=1e-3)


def test_nothing_is_required_without_a_threat():
    assert required_decel(20.0, 10.0, 12.0, 0.0) == required_decel(math.inf, 10.0, 10.0, 0.0) == 0


@given(st.floats(0.5, 100), st.floats(1, 10), st.floats(-1, 2), st.floats(0.001, 1))
def test_a_ramp_is_integrated_exactly(jerk, peak, from_s, duration_s):
    time_s = np.linspace(from_s, from_s + duration_s, 10_001)
    expected = np.trapezoid(np.clip(jerk * time_s, 0, peak), time_s)
    assert ramp_speed_lost(jerk, peak, from_s, from_s + duration_s) == pytest.approx(expected, abs=1e-5)


@given(st.floats(0.01, 50), st.integers(-20, 20), st.integers(-9, 9))
def test_contact_is_the_first_root(gap_m, closing, accel):
    roots = [root.real for root in np.roots([accel / 2, closing, -gap_m]) if not root.imag and root.real > 0]
    assume(closing**2 + 2 * accel * gap_m != 0)
    assert time_to_contact(gap_m, float(closing), float(accel)) == pytest.approx(min(roots, default=math.inf))
