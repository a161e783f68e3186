"""The model that the viewer steps, and makes again from its controls."""

import math
import threading
import time
from typing import Any, ClassVar

from glancesim.agents.model import TrafficModel
from glancesim.compiled.streams import MAX_SEED
from glancesim.errors import InputError, check_whole
from glancesim.study.schema import Study

# SolaraViz steps on one thread and may draw on another, and each browser tab has its own. Neither a model in
# mid-step nor Matplotlib is safe to share, so they take turns.
TURN = threading.Lock()
_REST_OF_A_RENDER_S = 0.2


class Viewed(TrafficModel):
    """SolaraViz resets a model by calling its class with the controls' values, so the class holds the study.

    A value that cannot be used leaves the model at `opening`, with a `problem` to show.
    """

    study: ClassVar[Study]
    opening: ClassVar[dict[str, Any]]

    def __init__(self, treatment: str, seed: int | str, run: int | str) -> None:
        self.problem = ""
        try:
            self._start(treatment, _whole(seed), _whole(run))
        except InputError as error:
            self.problem = str(error)
            self._start(**self.opening)

    def step(self) -> None:
        if TURN.locked():
            # Solara starts a render again if a step ends before it does, and would never get round to a click.
            with TURN:
                pass
            time.sleep(_REST_OF_A_RENDER_S)
        with TURN:
            super().step()

    def _start(self, treatment: str, seed: Any, run: Any) -> None:
        check_whole("seed", seed, 0, MAX_SEED)
        super().__init__(self.study, treatment, run, rng=seed, record_every_s=math.inf)

    @classmethod
    def controls(cls) -> dict[str, dict[str, Any]]:
        boxes = {
            key: {"type": "InputText", "label": key.title(), "value": str(cls.opening[key])} for key in ("seed", "run")
        }
        choice = {"type": "Select", "label": "Treatment", "values": list(cls.study.treatments)}
        return {"treatment": choice | {"value": cls.opening["treatment"]}, **boxes}


def _whole(typed: int | str) -> int | str:
    text = str(typed).strip()
    return int(text) if text.isdecimal() and len(text) < 20 else typed
