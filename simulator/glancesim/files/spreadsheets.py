"""CSV files in which users' text stays text when a spreadsheet opens them."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

# A spreadsheet would read these starts as a formula. The apostrophe that prevents it must itself be escaped.
_FORMULA_STARTS = tuple("=+-@\t\r'")


def write_csv(table: pd.DataFrame, path: Path, *, append: bool = False) -> None:
    def escaped(cell: object) -> object:
        return "'" + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell

    table = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].astype(object).map(escaped)
    table.to_csv(path, index=False, mode="a" if append else "w", header=not append)


def read_csv(path: Path, text_columns: Collection[str]) -> pd.DataFrame:
    """Read back what `write_csv` wrote."""
    table = pd.read_csv(path, dtype=dict.fromkeys(text_columns, str), keep_default_na=False, na_values=[""])
    return table.assign(**{name: table[name].str.removeprefix("'") for name in text_columns})
