"""What the commands print while they work, and when they are done."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bar

from glancesim.api.showing import Shown
from glancesim.experiment.workers import COMPILING, Progress
from glancesim.report.digest import Digest
from glancesim.report.terminal import plain_console, print_digest


@contextmanager
def progress_bar(if_interrupted: str = "Interrupted. Earlier results are as they were.") -> Iterator[Progress]:
    console = plain_console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)

        def show(stage: str, done: int, total: int) -> None:
            if stage == COMPILING:
                announce(stage, done, total)
            elif stage != bar.tasks[task].description:
                bar.reset(task, description=stage, completed=done, total=total)
            else:
                bar.update(task, completed=done)

        try:
            yield show
        except KeyboardInterrupt:
            console.print(if_interrupted)
            raise


def announce(stage: str, _done: int, _total: int) -> None:
    """The progress of a command whose only wait is for the compiler."""
    plain_console(stderr=True).print(f"{stage}. This takes about a minute.")


def show(result: Shown | Digest, *last_lines: str) -> None:
    """The last lines name files, and are never wrapped, so that they can be copied."""
    console = plain_console()
    print_digest(result if isinstance(result, Digest) else result.digest(), console)
    for line in last_lines:
        console.print(line, soft_wrap=True)
