"""Ten times a second it takes in the lead, if its eyes are on the road. `delay_s` later its feet act on what it saw."""

from glancesim.models.mind import Mind
from glancesim.models.responses.naturalistic.equations import NaturalisticFields
from glancesim.models.responses.naturalistic.pedals import move_feet
from glancesim.models.responses.naturalistic.perceiving import take_in_road


class Naturalistic(NaturalisticFields):
    """Presses the brake at the rate `press_gain` · (τ⁻¹)², and then brakes by what is needed plus `reserve_mps2`.

    Brake lights make it count on the closing speed `foresight_s` ahead. When waiting any longer would leave less than
    `least_slack_s` to spare, it presses at once. Before any press it eases off, and slows by up to `touch_mps2` as
    part of routine following.
    """

    follows = True
    sees_off_path = True
    unknown_key_hint = '. For a published model, name it too, as in { model = "accumulator", gain = 3 }'

    def step(self, mind: Mind) -> None:
        move_feet(self, mind)
        take_in_road(self, mind)
