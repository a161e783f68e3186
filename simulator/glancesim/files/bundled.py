"""The studies that ship with the package."""

import shutil
from importlib.resources import files
from pathlib import Path

from glancesim.errors import InputError, known


def bundled_studies() -> dict[str, Path]:
    """Their files, by name."""
    return {path.stem: path for path in sorted(Path(str(files("glancesim.scenarios"))).glob("*.toml"))}


def copy_study(name: str, folder: str | Path = ".") -> Path:
    """Copy a bundled study to `my-NAME.toml`, with any case table, to edit. It replaces no file.

    The prefix keeps the copy from being taken for the bundled study, which its bare name would run.
    """
    study = bundled_studies()[known(name, bundled_studies(), "no bundled study")]
    copy, table = Path(folder, f"my-{study.name}"), study.with_suffix(".csv")
    copies = {copy: study} | ({Path(folder, table.name): table} if table.exists() else {})
    for target in filter(Path.exists, copies):
        raise InputError(f"{target} exists; move it, or copy to another folder")
    try:
        for target, source in copies.items():
            shutil.copyfile(source, target)
    except OSError as error:
        raise InputError(f"{folder}: cannot write here ({error.strerror}); choose another folder") from None
    return copy
