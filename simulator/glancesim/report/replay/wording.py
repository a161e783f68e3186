"""Replayed runs in words."""

from glancesim.report.digest import Digest, Grid
from glancesim.report.replay.story import Story

_MOST_EVENTS = 40


def digest(stories: list[Story]) -> Digest:
    answer = [f"With {story.treatment}: {story.outcome}." for story in stories]
    return Digest(stories[0].title, "", answer, [_events(story) for story in stories if len(story.events)])


def _events(story: Story) -> Grid:
    rows = [
        [f"{event['time_s']:.2f} s", event["vehicle"], f"{event['event'].replace('_', ' ')} {event['detail']}"]
        for event in story.events.to_dict("records")
    ]
    grid = Grid(["Time", "Vehicle", "Event"], rows, story.treatment, is_prose=True)
    return grid.cut(_MOST_EVENTS, "the events of glancesim.replay")
