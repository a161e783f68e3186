"""Pictures of runs at one instant: the road above, and the timeline below. The viewer and animations both use them."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from glancesim.errors import InputError
from glancesim.report.replay.road import RoadView
from glancesim.report.replay.story import Run, Story, labels_of, stories_of
from glancesim.report.replay.timeline import Timeline
from glancesim.report.style import axes, figure_of, literal, offscreen, panels, shortened

_PAGE_S = 12.0


def plot_road(model: Run, time_s: float | None = None, vehicle: str | None = None, ax: Axes | None = None) -> Axes:
    """The road around a vehicle, with its driver's domains and focal point: now, or at an earlier time."""
    [story] = stories_of([model], vehicle)
    end_s = story.trace.time_s
    if not 0 <= (time_s := end_s if time_s is None else time_s) <= end_s + 1e-9:
        raise InputError(f"time_s: {time_s:g} is outside this run; use 0 to {end_s:g}")
    RoadView(ax := axes(ax, height=2.6), story).show(story, time_s)
    return ax


class Stage:
    """A column for each run. What stays still is drawn once, and only the rest for each frame.

    `span_s` is the time that the timeline shows. Past its end, the timeline turns the page.
    """

    @offscreen()
    def __init__(
        self, stories: Sequence[Story], width: float, dpi: int, span_s: tuple[float, float] = (0, _PAGE_S)
    ) -> None:
        road_height = 1.0 + 0.3 * stories[0].trace.lanes
        size = (width, road_height + 3.6)
        roads, self._timeline_axes = panels(None, size, [road_height, 1.9], len(stories), sharey="row", sharex="row")
        self._figure, self._span_s = figure_of(roads), span_s
        self._figure.set_dpi(dpi)
        self._canvas: Any = FigureCanvasAgg(self._figure)
        self._roads = [RoadView(ax, story) for ax, story in zip(roads, stories, strict=True)]
        self._timelines = [Timeline(ax, None) for ax in self._timeline_axes]
        columns = zip(stories, labels_of(stories), roads, self._timeline_axes, self._timelines, strict=True)
        for story, label, road, ax, timeline in columns:
            title = f"{shortened(label)}, seed {story.trace.seed}, run {story.trace.run}"
            road.set_title(literal(title), loc="left", weight="bold", pad=22)
            ax.set_xlabel("Time (s)")
            timeline.legend()
        self._background = None

    @offscreen()
    def frame(self, stories: Sequence[Story], time_s: float) -> Image.Image:
        moving = [
            artist
            for story, road, timeline in zip(stories, self._roads, self._timelines, strict=True)
            for artist in (*road.show(story, time_s), *timeline.show([story], time_s))
        ]
        while time_s > self._span_s[1]:
            self._span_s, self._background = (self._span_s[0] + _PAGE_S / 2, self._span_s[1] + _PAGE_S / 2), None
        if self._background is None:
            self._draw_background(moving)
        self._canvas.restore_region(self._background)
        for artist in moving:
            self._figure.draw_artist(artist)
        return Image.frombuffer("RGBA", self._canvas.get_width_height(), self._canvas.buffer_rgba()).convert("RGB")

    def _draw_background(self, moving: list[Any]) -> None:
        for artist in moving:
            artist.set(animated=True, in_layout=False)
        self._timeline_axes[0].set_xlim(self._span_s)
        self._canvas.draw()
        self._figure.set_layout_engine("none")  # so that nothing shifts when the page turns
        self._background = self._canvas.copy_from_bbox(self._figure.bbox)
