"""A study's parameters as tables, with the assumed ones apart from the rest."""

import numpy as np
import pandas as pd

from glancesim.parameters import ASSUMED
from glancesim.report.digest import Grid
from glancesim.study.assumptions import SET_BY_STUDY

_TITLES = ("Set by this study", "Assumed by default", "From a source, or a choice of model")


def parameter_grids(table: pd.DataFrame) -> list[Grid]:
    """`table` is from `parameter_table`."""
    kind = np.select([table.source == SET_BY_STUDY, table.source.str.contains(ASSUMED)], [0, 1], 2)
    columns = table.assign(value=(table.value + " " + table.unit).str.strip())[["key", "value", "source"]]
    grids = []
    for number, title in enumerate(_TITLES):
        own = columns[kind == number]
        shown = own if own.source.nunique() > 1 else own.drop(columns="source")
        grids.append(
            Grid(list(shown.columns.str.title()), shown.to_numpy().tolist(), f"{title} ({len(own)})", is_prose=True)
        )
    return [grid for grid in grids if grid.rows]
