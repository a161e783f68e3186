"""The viewer's page."""

import io
from typing import Any

import solara
from mesa.visualization import SolaraViz
from mesa.visualization.utils import update_counter

from glancesim.report.replay.road import status
from glancesim.report.replay.stage import Stage
from glancesim.report.replay.story import Story
from glancesim.report.viewer.model import TURN, Viewed

_PAUSE_MS = 21  # with the time to draw, about real time
_KEY = (
    "The shaded box is where the driver looks: blue on the road, orange off it. A dashed outline is where the driver "
    "believes the vehicle ahead to be. Reset applies a new treatment, seed or run."
)


@solara.component  # type: ignore[untyped-decorator]
def Page() -> None:  # noqa: N802
    model = solara.use_reactive(solara.use_memo(lambda: Viewed(**Viewed.opening), []))
    name = Viewed.study.name
    solara.Title(f"{name} · glancesim")
    with solara.Column(style="max-width: 70rem; padding: .5rem"):
        SolaraViz(model, model_params=Viewed.controls(), name=name, play_interval=_PAUSE_MS)
        # SolaraViz would give it half of the page's width, so the picture stands beside its grid of components.
        Picture(model.value)


@solara.component  # type: ignore[untyped-decorator]
def Picture(model: Viewed) -> None:  # noqa: N802
    update_counter.get()
    buffer = io.BytesIO()
    with TURN:
        story = Story(model.trace)
        stage: Any = solara.use_memo(lambda: Stage([story], 9.5, 115), [model])
        stage.frame([story], model.time_s).save(buffer, "PNG", compress_level=1)
        ending = "" if model.running else f". The run is over: {story.outcome}."
        state = f"{story.treatment}: {status(story, model.time_s)}{ending}"
    if model.problem:
        solara.Error(model.problem)
    solara.Text(Viewed.study.question)
    solara.Image(buffer.getvalue(), width="100%", format="png", classes=["stage"])
    solara.Text(state, classes=["status"], style="font-weight: 600")
    solara.Text(_KEY, style="opacity: .7; font-size: .9em")
