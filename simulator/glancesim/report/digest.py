"""Findings as text, ready for a terminal, a notebook or a page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from glancesim.report.labels import Cell


@dataclass(frozen=True)
class Grid:
    """A table. Its first column names the rows, and a row with nothing else is a subheading."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    title: str = ""
    caption: str = ""
    is_prose: bool = False  # words, aligned left, and not numbers

    def cut(self, most_rows: int, file: str) -> "Grid":
        """The first rows, with a word on where the rest are."""
        if len(self.rows) <= most_rows:
            return self
        return replace(
            self, rows=self.rows[:most_rows], caption=f"{len(self.rows) - most_rows:,} more rows are in {file}."
        )


@dataclass(frozen=True)
class Digest:
    """A result in brief: what was asked, the answer, its main tables, and what their reader must be told."""

    title: str
    lead: str = ""
    answer: Sequence[str] = ()
    tables: Sequence[Grid] = ()
    notes: Sequence[str] = ()
