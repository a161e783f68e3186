"""What a Mesa model has been through, as tables."""

import numpy as np
import pandas as pd

from glancesim.compiled.records import Array, Floats, blank
from glancesim.engine.choices import choice_table
from glancesim.engine.log import Entry, Happening
from glancesim.engine.output import glance_table
from glancesim.engine.scene import Scene
from glancesim.models.glances.logit import FIRST_OFF_PATH, Focal

_POINTS = pd.Index([point.name.lower() for point in Focal])


class History:
    """Samples of the state at each step, and the log of what happened between them."""

    def __init__(self, scene: Scene) -> None:
        self._actors = list(scene.cast.values())
        self._names = pd.Index(list(scene.cast))
        self.samples: list[Array] = []
        self.entries: list[Array] = [blank(Entry, 0)]

    def trajectories(self) -> pd.DataFrame:
        samples = np.concatenate(self.samples)
        table = pd.DataFrame(samples[samples["on_road"]]).drop(columns="on_road")
        return table.assign(
            vehicle=pd.Categorical.from_codes(table.vehicle, self._names),
            lead=pd.Categorical.from_codes(table.lead, self._names),
            focal_point=pd.Categorical.from_codes(table.focal_point, _POINTS),
            off_path=table.focal_point >= FIRST_OFF_PATH,
        )

    def glances(self, happening: Happening, ends_s: Floats, vehicle: int | None) -> pd.DataFrame:
        """`ends_s` is when each vehicle's gaze ended."""
        entries = self._entries(happening)
        entries = entries if vehicle is None else entries[entries["vehicle"] == vehicle]
        entries = entries[entries["time_s"] < ends_s[entries["vehicle"]]]
        entries = entries[np.argsort(entries["vehicle"], kind="stable")]
        table = glance_table(entries, entries["vehicle"], ends_s[entries["vehicle"]])
        if happening == Happening.FIXATION:
            table["area"] = pd.Categorical.from_codes(entries["detail"], _POINTS)
        return table.assign(driver=pd.Categorical.from_codes(table.driver, self._names))

    def choices(self) -> pd.DataFrame:
        entries = self._entries(Happening.CHOICE)
        table = choice_table(entries)
        table.insert(0, "driver", pd.Series(pd.Categorical.from_codes(entries["vehicle"], self._names)))
        return table

    def events(self) -> pd.DataFrame:
        entries = self._entries(*(set(Happening) - {Happening.GLANCE, Happening.FIXATION, Happening.CHOICE}))
        rows = [
            (float(e["time_s"]), self._names[e["vehicle"]], Happening(e["happening"]).name.lower(), self._detail(e))
            for e in entries[np.argsort(entries["time_s"], kind="stable")]
        ]
        return pd.DataFrame(rows, columns=["time_s", "vehicle", "event", "detail"])

    def _entries(self, *happenings: Happening) -> Array:
        self.entries = [np.concatenate(self.entries)]
        return self.entries[0][np.isin(self.entries[0]["happening"], happenings)]

    def _detail(self, entry: np.void) -> str:
        if entry["happening"] == Happening.ALERT:
            return self._actors[int(entry["vehicle"])].systems[int(entry["detail"])].key()
        if entry["happening"] == Happening.LANE_CHANGE:
            return f"to lane {entry['detail']}"
        return str(self._names[entry["detail"]]) if entry["happening"] == Happening.CRASH else ""
