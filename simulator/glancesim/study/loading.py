"""Reading a study, with one clear message for the first thing that is wrong."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from glancesim.errors import InputError, suggestion
from glancesim.files.bundled import bundled_studies
from glancesim.files.tables import read_text
from glancesim.models.glances.posterior import BUNDLED
from glancesim.models.responses.calibrations import BUNDLED as BUNDLED_CALIBRATION
from glancesim.models.responses.response import RESPONSE_MODELS
from glancesim.models.systems import BUILT_IN
from glancesim.models.systems.system import System
from glancesim.parameters import STUDY_FOLDER, explained
from glancesim.study.cases import KINEMATIC_RANGES
from glancesim.study.overrides import Table, merge, nest, refuse_rivals
from glancesim.study.schema import Study

StudySource = str | Path | Mapping[str, Any] | Study

MAX_STUDY_BYTES = 1_000_000
_MAX_DEPTH = 12
_EVERY_TREATMENT = "treatments.*."


@dataclass(frozen=True)
class Draft:
    """A study as it was written, not yet validated. Relative paths in `table` start from `folder`."""

    name: str
    table: Table
    folder: Path
    systems: tuple[type[System], ...]
    where: str  # what an error calls it

    def changed(self, overrides: Mapping[str, Any] | None) -> "Draft":
        table = self.table
        refuse_rivals(overrides or {}, self.where)
        for key, value in (overrides or {}).items():
            for each in self.keys_for(key):
                table = _override(table, each, value, self.where)
        return replace(self, table=table)

    def keys_for(self, key: str) -> list[str]:
        """The key itself; or, for `treatments.*.…`, that key in each treatment that has its system, or a driver."""
        if (rest := key.removeprefix(_EVERY_TREATMENT)) == key:
            return [key]
        [part], tables = nest(rest, None), self.table["treatments"]
        names = [name for name in tables if part in ("driver", *tables[name])] if _is_table_of_tables(tables) else []
        if not names:
            raise InputError(f"{self.where}: {key}: no treatment has '{part}'; name one in place of the *")
        return [f"treatments.{json.dumps(name, ensure_ascii=False)}.{rest}" for name in names]

    def validated(self) -> Study:
        study = _validate(self.table, self.folder, self.systems, self.where)
        study._name = self.name
        return study


def load_study(
    source: StudySource, overrides: Mapping[str, Any] | None = None, systems: Sequence[type[System]] = ()
) -> Study:
    """Read and validate a study.

    Args:
        source: a TOML file, the name of a bundled study, a dict with the same keys, or a study to change.
        overrides: values by dotted key, such as `{"conflict.speed_kmh": 80}`.
        systems: your own `System` classes, which treatments can then name.

    Raises:
        InputError: naming the file, the key and the fix.
    """
    if isinstance(source, Study) and not overrides:
        return source
    return read_draft(source, systems).changed(overrides).validated()


def read_draft(source: StudySource, systems: Sequence[type[System]] = ()) -> Draft:
    if isinstance(source, Study):
        name, table, folder = source.name, source.as_table(), Path()
        systems = [*systems, *map(type, source.systems)]
    elif isinstance(source, Mapping):
        name, table, folder = "study", dict(source), Path()
    else:
        name, table, folder = _read(str(source))
    where = str(source) if isinstance(source, str | Path) else name
    _refuse_deep_nesting(table, where)
    table.setdefault("treatments", {"baseline": {}})
    return Draft(name, table, folder, with_built_in(systems), where)


def _is_table_of_tables(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(item, dict) for item in value.values())


def _read(source: str) -> tuple[str, Table, Path]:
    path, bundled = Path(source), bundled_studies()
    folder = path.parent
    if source in bundled and not path.is_file():
        path = bundled[source]
        # A case table that does not ship with it is the user's, in the current folder.
        folder = path.parent if path.with_suffix(".csv").exists() else folder
    elif path.is_dir() or not (path.exists() or path.suffix):
        raise InputError(f"{source}: not a study file, nor a bundled study; {suggestion(source, bundled)}")
    try:
        return path.stem, tomllib.loads(read_text(path, MAX_STUDY_BYTES)), folder
    except RecursionError:
        raise InputError(f"{source}: nested more than {_MAX_DEPTH} levels deep") from None
    except ValueError as error:
        raise (error if isinstance(error, InputError) else InputError(f"{source}: not valid TOML: {error}")) from None


def _override(table: Table, key: str, value: Any, where: str) -> Table:
    # A path that is set from outside starts from the current folder, not from the study's.
    if _is_path(key.rpartition(".")[2], value):
        value = Path(value).expanduser().absolute()
    conflict = table.get("conflict")
    if key == "conflict.cases" and isinstance(conflict, dict) and "cases" not in conflict:
        table = table | {"conflict": {k: v for k, v in conflict.items() if k not in KINEMATIC_RANGES}}
    changes = nest(key, value)
    _refuse_deep_nesting(changes, where)
    named, known = changes.get("treatments"), table["treatments"]
    if isinstance(named, dict) and isinstance(known, dict) and key.count(".") > 1:
        for treatment in named.keys() - known.keys():
            raise InputError(
                f"{where}: {key}: no treatment '{treatment}'; {suggestion(treatment, known)} "
                f"(to add one, set treatments.{treatment} to a table)"
            )
    return merge(table, changes)


def _is_path(name: str, value: Any) -> bool:
    if not isinstance(value, str | Path) or value in (BUNDLED, BUNDLED_CALIBRATION):
        return False
    if name in ("response", "model"):
        return value not in RESPONSE_MODELS and Path(value).expanduser().exists()
    return name in ("cases", "posterior", "file", "logit", "calibration") or (name == "glances" and "." in str(value))


def with_built_in(systems: Sequence[type[System]]) -> tuple[type[System], ...]:
    everything = tuple(dict.fromkeys([*BUILT_IN, *systems]))
    taken = {"driver"}
    for system in everything:
        if not (isinstance(system, type) and issubclass(system, System)):
            raise InputError(f"systems takes subclasses of glancesim.System, not {system!r}")
        if system.key() in taken:
            raise InputError(f"the key '{system.key()}' is taken; rename the class {system.__name__}")
        taken.add(system.key())
    return everything


def _validate(table: Table, folder: Path, systems: tuple[type[System], ...], where: str) -> Study:
    token = STUDY_FOLDER.set(folder)
    try:
        with explained(where):
            return Study.model_validate(table, context={"systems": systems})
    finally:
        STUDY_FOLDER.reset(token)


def _refuse_deep_nesting(value: Any, where: str, depth: int = 0) -> None:
    if depth > _MAX_DEPTH:
        raise InputError(f"{where}: nested more than {_MAX_DEPTH} levels deep")
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _refuse_deep_nesting(item, where, depth + 1)
