"""Digests on a terminal."""

from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from glancesim.report.digest import Digest, Grid
from glancesim.report.labels import Cell

_NARROWEST = 10  # the longest word of a heading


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
        console.print(*_tables(grid, console.width))
    for note in digest.notes:
        console.print(note)


def as_text(digest: Digest) -> str:
    console = Console(markup=False, emoji=False, highlight=False, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        print_digest(digest, console)
    return "\n".join(map(str.rstrip, captured.get().splitlines()))


def _tables(grid: Grid, room: int) -> Iterator[Table]:
    """Estimates never wrap. Those that do not fit go on in another table, beside the rows' names again."""
    columns = [[_text(row[place]) for row in grid.rows] for place in range(len(grid.headings))]
    if not any(isinstance(cell, Cell) for row in grid.rows for cell in row):
        yield _table(grid, dict(enumerate(columns)), {})
        return
    widths = {place: max(_NARROWEST, *map(_width, column)) for place, column in enumerate(columns)}
    widths[0], parts = min(widths[0], room // 3), [[0]]
    for place in range(1, len(columns)):
        if parts[-1][1:] and sum(widths[own] + 2 for own in (*parts[-1], place)) > room:
            parts.append([0])
        parts[-1].append(place)
    for places in parts:
        yield _table(grid, {place: columns[place] for place in places}, widths)


def _table(grid: Grid, columns: dict[int, list[Text]], widths: dict[int, int]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, caption=grid.caption or None)
    for place in columns:
        is_number = place > 0 and not grid.is_prose
        table.add_column(
            grid.headings[place], justify="right" if is_number else "left", overflow="fold", width=widths.get(place)
        )
    for row in zip(*columns.values(), strict=True):
        table.add_row(*row)
    return table


def _width(text: Text) -> int:
    return max(map(cell_len, text.plain.split("\n")))


def _text(cell: str | Cell) -> Text:
    if isinstance(cell, str):
        return Text(cell)
    intervals = (
        f"\n{marks[0]}{ends}{marks[1]}" for marks, ends in zip(("()", "[]", "{}"), cell[1:], strict=True) if ends
    )
    return Text.assemble(cell.estimate, ("".join(intervals), "dim"))
