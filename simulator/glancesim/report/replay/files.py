"""Writing runs as a figure or an animation, replacing nothing but an earlier one."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from glancesim.errors import InputError
from glancesim.report.replay.stage import Stage
from glancesim.report.replay.story import Run, Story, shown_span, stories_of
from glancesim.report.replay.timeline import plot_stories
from glancesim.report.style import figure_of, literal, offscreen

ANIMATION = ".gif"
_CREATOR = "glancesim replay"
_CREATOR_KEYS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
_MOST_COLUMNS, _FRAME_S, _LAST_FRAME_S = 4, 0.1, 2.5


def save_run(path: str | Path, *models: Run, vehicle: str | None = None) -> Path:
    """Write models that have been run: as `plot_run` draws them to a .png, .svg or .pdf, or side by side to a .gif.

    The animation plays in real time. Of a run over a minute long, the minute around the crash is shown, or the last.

    Raises:
        InputError: if the file exists, and this function did not write it.
    """
    if not isinstance(path, str | Path):
        raise InputError('give the file first, as in save_run("run.gif", model)')
    path, stories = Path(path), stories_of(models, vehicle)
    suffix = path.suffix.lower()
    if suffix not in (*_CREATOR_KEYS, ANIMATION):
        raise InputError(f"{path}: name a .png, .svg or .pdf file, or a .gif for an animation")
    if len(stories) > _MOST_COLUMNS:
        raise InputError(f"{path}: can show up to {_MOST_COLUMNS} runs or treatments, not {len(stories)}")
    try:
        if path.exists() and _CREATOR.encode() not in path.read_bytes():
            raise InputError(f"{path} was not written by glancesim; move it or choose another name")
        path.write_bytes(_animation(stories) if suffix == ANIMATION else _figure(stories, suffix))
    except OSError as error:
        raise InputError(f"{path}: cannot write here ({error.strerror}); choose another name") from None
    return path


@offscreen()
def _figure(stories: list[Story], suffix: str) -> bytes:
    figure, buffer = figure_of(plot_stories(stories, None)), io.BytesIO()
    figure.suptitle(literal(stories[0].title + ("" if stories[1:] else f", with {stories[0].treatment}")))
    figure.savefig(buffer, format=suffix[1:], dpi=150, metadata={_CREATOR_KEYS[suffix]: _CREATOR})
    return buffer.getvalue()


def _animation(stories: list[Story]) -> bytes:
    from_s, until_s = shown_span(stories)
    stage = Stage(stories, 2.0 + 5.2 * len(stories), 90, (from_s, until_s + 2 * _FRAME_S))
    times_s = [*np.arange(from_s, until_s - 1e-9, _FRAME_S), until_s]
    # One palette for all frames is quicker, and keeps what stays still from flickering.
    samples = np.concatenate([np.asarray(stage.frame(stories, t)) for t in np.linspace(from_s, until_s, 6)])
    palette = Image.fromarray(samples).quantize(255, Image.Quantize.FASTOCTREE)
    frames = (stage.frame(stories, time_s).quantize(palette=palette, dither=Image.Dither.NONE) for time_s in times_s)
    durations_ms = [1000 * _FRAME_S] * (len(times_s) - 1) + [1000 * _LAST_FRAME_S]
    buffer = io.BytesIO()
    next(frames).save(
        buffer,
        "GIF",
        save_all=True,
        append_images=frames,
        duration=durations_ms,
        loop=0,
        comment=_CREATOR,
        optimize=True,
    )
    return buffer.getvalue()
