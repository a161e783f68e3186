"""`glancesim replay`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import glancesim as gs
from glancesim.cli import options


def replay(
    folder: Annotated[Path, Argument(metavar="DIR", help="A result folder.")],
    run: Annotated[int, Argument(help="The number in the run column of runs.parquet.")],
    treatments: Annotated[
        list[str] | None, Option("--treatment", metavar="NAME", help="The first by default. Repeat it to compare.")
    ] = None,
    animate: Annotated[
        bool, Option("--animate", help="Write a GIF, with the reference beside the treatment, or beside the second.")
    ] = False,
    plugins: options.PluginFiles = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .png, .svg, .pdf or .gif; a new one in DIR by default.")
    ] = None,
) -> None:
    """Run one run again in the Mesa model, and plot or animate its gaze, gap, speed and alerts."""
    from glancesim.cli.terminal import announce, show
    from glancesim.report.replay.files import ANIMATION
    from glancesim.report.replay.story import Story
    from glancesim.report.replay.wording import digest

    if out and animate and out.suffix.lower() != ANIMATION:
        raise gs.InputError(f"--out {out}: an animation is a {ANIMATION} file; rename it, or remove --animate")
    animate = animate or bool(out and out.suffix.lower() == ANIMATION)
    result, systems = gs.load_result(folder), gs.load_systems(plugins or [])
    names = treatments or result.treatments[: 1 + animate]
    if animate and len(names) == 1:
        names = [result.treatments[0], *names]
    models = [gs.replay(result, run, name, systems=systems, progress=announce) for name in dict.fromkeys(names)]
    stem = re.sub(r"[^\w-]", "_", "-".join(["replay", str(run), *dict.fromkeys(names)]))[:120]
    path = gs.save_run(out or folder / (stem + (ANIMATION if animate else ".png")), *models)
    show(digest([Story(model.trace) for model in models]), f"{'Animation' if animate else 'Figure'}: {path}")
