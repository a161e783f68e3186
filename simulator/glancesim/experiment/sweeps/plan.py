"""A sweep made ready: every cell validated and written out in full, before anything is simulated."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from glancesim.engine.blueprint import Blueprint
from glancesim.engine.start import start
from glancesim.errors import InputError
from glancesim.experiment.storing import Inputs
from glancesim.experiment.sweeps.axes import Around, Axis, Between, expand, label, read_values
from glancesim.experiment.sweeps.designs import GRID, Design, lay_out
from glancesim.experiment.sweeps.identity import code_digest
from glancesim.experiment.workers import Progress
from glancesim.models.linking import identity_of
from glancesim.models.plugins import Plugin
from glancesim.models.registry import BUILT_IN, Registry
from glancesim.study.draft import Draft
from glancesim.study.keys import nest
from glancesim.study.schema import Study

CHECKING = "Checking the cells"
_STEPS_OF_A_SPREAD = 3


@dataclass(frozen=True)
class Plan:
    """`cells` are whole studies, packed. With `inputs` and `registry` they are all that any worker needs."""

    first: Study
    design: Design
    cells: list[bytes]
    inputs: dict[str, bytes]
    registry: Registry
    plugin_digests: frozenset[str]
    has_cases: bool

    @cached_property
    def fingerprint(self) -> str:
        """The same for two plans only if they give the same files."""
        digest = hashlib.sha256(f"{self.first.name} {self.design.kind} {self.design.table().to_csv()}".encode())
        for part in (*map(zlib.decompress, self.cells), *self.inputs.values()):
            digest.update(hashlib.sha256(part).digest())
        digest.update(" ".join([code_digest(), *sorted(self.plugin_digests)]).encode())
        return digest.hexdigest()


def pack(value: Any) -> bytes:
    return zlib.compress(json.dumps(value).encode())


def unpack(packed: bytes) -> Any:
    return json.loads(zlib.decompress(packed))


def plan_sweep(
    draft: Draft, vary: Mapping[str, Any], kind: str, samples: int | None, progress: Progress | None
) -> Plan:
    design = _design(draft, vary, kind, samples)
    inputs, cells, plugins = Inputs(), [], dict[Plugin, None]()
    first, has_cases = _cell(draft, design.overrides(0)), False
    _cell(draft, design.overrides(len(design) - 1))  # a grid's highest values come last, and are the likeliest to fail
    for cell in range(len(design)):
        study = _cell(draft, design.overrides(cell))
        cells.append(pack(inputs.placed(study.as_table())))
        plugins |= dict.fromkeys(study.own_plugins)
        has_cases |= study.cases is not None
        if progress:
            progress(CHECKING, cell + 1, len(design))
    registry, digests = BUILT_IN.including(map(type, plugins)), frozenset(map(identity_of, plugins))
    return Plan(first, design, cells, inputs.contents(), registry, digests, has_cases)


def _design(draft: Draft, vary: Mapping[str, Any], kind: str, samples: int | None) -> Design:
    if not (isinstance(vary, Mapping) and vary):
        raise InputError("nothing to vary; give a key and its values, such as conflict.speed_kmh=50,80,110")
    if "sensitivity_runs" in vary:
        raise InputError("sensitivity_runs: has no effect in a sweep; vary driver.response.model instead")
    given = {key: read_values(key, values) for key, values in vary.items()}
    # The study alone may lack a key that every cell gives.
    starts = {k: v.low if isinstance(v, Between) else v[0] for k, v in given.items() if not isinstance(v, Around)}
    study = _cell(draft, starts)
    axes: dict[str, Axis] = {}
    for key, values in given.items():
        for axis in expand(key, values, study, _STEPS_OF_A_SPREAD if kind == GRID else None):
            if axis.key == key or axis.key not in given:  # a key that is named wins over a pattern
                axes.setdefault(axis.key, axis)
    return lay_out(kind, list(axes.values()), samples, study.seed)


def _cell(draft: Draft, overrides: dict[str, Any]) -> Study:
    settings = ", ".join(f"{key}={label(value):.60}" for key, value in list(overrides.items())[:4])
    if len(overrides) > 4:
        settings += ", …"
    where = f"{draft.where} with {settings}" if overrides else draft.where
    changed = replace(draft, where=where).changed(overrides)
    for key, value in overrides.items():
        if not all(_holds(changed.table, nest(each, value)) for each in draft.keys_for(key)):
            raise InputError(f"{where}: {key}: is undone by a key that is varied after it; swap them or remove one")
    study = changed.validated()
    if study.conflict is None:
        _refuse_overlaps(study, where)
    return study


def _holds(table: Any, part: Any) -> bool:
    if isinstance(part, dict):
        return isinstance(table, dict) and all(key in table and _holds(table[key], item) for key, item in part.items())
    return True


def _refuse_overlaps(study: Study, where: str) -> None:
    blueprint = Blueprint(study.scene(study.treatment(None)))
    world = blueprint.world(study.seed)
    start(world, 0)
    try:
        blueprint.check_start(world)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
