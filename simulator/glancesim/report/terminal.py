"""Digests on a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from glancesim.report.digest import Digest, Grid
from glancesim.report.labels import Cell


def plain_console(*, stderr: bool = False) -> Console:
    """A console on which users' text stays text."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_digest(digest: Digest, console: Console) -> None:
    console.print(digest.title, style="bold")
    for paragraph in filter(None, [digest.lead, *digest.answer]):
        console.print(paragraph)
    for grid in digest.tables:
        if grid.title:
            console.print(f"\n{grid.title}", style="bold")
        console.print(_table(grid))
    for note in digest.notes:
        console.print(note)


def as_text(digest: Digest) -> str:
    console = Console(markup=False, emoji=False, highlight=False, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        print_digest(digest, console)
    return "\n".join(map(str.rstrip, captured.get().splitlines()))


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, caption=grid.caption or None)
    columns = [[_text(row[place]) for row in grid.rows] for place in range(len(grid.headings))]
    for place, (heading, column) in enumerate(zip(grid.headings, columns, strict=True)):
        # A heading over estimates wraps, so that they never have to.
        is_estimates = any(isinstance(row[place], Cell) for row in grid.rows)
        width = max(10, *(len(line) for text in column for line in text.plain.split("\n"))) if is_estimates else None
        table.add_column(
            heading, justify="right" if place and not grid.is_prose else "left", overflow="fold", width=width
        )
    for row in zip(*columns, strict=True):
        table.add_row(*row)
    return table


def _text(cell: str | Cell) -> Text:
    if isinstance(cell, str):
        return Text(cell)
    intervals = (
        f"\n{marks[0]}{ends}{marks[1]}" for marks, ends in zip(("()", "[]", "{}"), cell[1:], strict=True) if ends
    )
    return Text.assemble(cell.estimate, ("".join(intervals), "dim"))
