"""A few runs in which a treatment made the difference, chosen by rule and replayed."""

from collections.abc import Iterator
from typing import NamedTuple

from glancesim.experiment.replaying import simulation_of
from glancesim.experiment.results import Result
from glancesim.report.replay.story import Story
from glancesim.report.replay.timeline import plot_stories
from glancesim.report.style import data_uri, figure_of
from glancesim.study.schema import Study

AMONG_FIRST = 200_000
_MOST = 4
# Replaying takes a Python call a step, so a longer run is left to `glancesim replay`.
_MOST_STEPS, _MOST_VEHICLE_STEPS = 100_000, 20_000_000


class Example(NamedTuple):
    run: int
    treatment: str
    caption: str
    image: str


def examples(result: Result, study: Study) -> Iterator[Example]:
    scene = study.scene(study.treatment(None))
    steps = scene.duration_s / scene.step_s
    if steps > _MOST_STEPS or steps * len(scene.cast) > _MOST_VEHICLE_STEPS:
        return
    for run, name, which in _chosen(result):
        stories = [
            Story(simulation_of(study, treatment, run).finish().trace()) for treatment in (study.reference, name)
        ]
        outcomes = " ".join(f"With {story.treatment}: {story.outcome}." for story in stories)
        yield Example(run, name, f"Run {run}: {which}. {outcomes}", _drawn(stories))


def _drawn(stories: list[Story]) -> str:
    """With fixed margins, since finding them would take longer than all the rest."""
    figure = figure_of(drawn := plot_stories(stories, None))
    longest = max(len(label.get_text()) for label in drawn[0].get_yticklabels())
    figure.set_layout_engine(None)
    figure.subplots_adjust(
        max(0.02 + 0.012 * longest, 0.11), 0.11, 0.99, 0.93, hspace=0.15 if len(drawn) == 3 else 0.35
    )
    return data_uri(drawn)


def _chosen(result: Result) -> list[tuple[int, str, str]]:
    """The median crash of each kind that each treatment changed, the commonest kinds first; then severe ones."""
    groups = [
        (name, str(change), runs.impact_speed_mps.sort_values(kind="stable"))
        for name in result.treatments[1:]
        for change, runs in result.changed_runs(name, AMONG_FIRST).groupby("change")
    ]
    groups.sort(key=lambda group: -len(group[2]))
    chosen: dict[tuple[int, str], str] = {}
    for share, word in ((0.5, "the median"), (0.95, "a severe one (95th percentile)")):
        for name, change, speeds in groups:
            run = int(speeds.index[int(share * len(speeds))])
            chosen.setdefault((run, name), f"{word} of the crashes that {name} {change}")
    return [(run, name, which) for (run, name), which in chosen.items()][:_MOST]
