"""`glancesim studies`."""

import textwrap
import tomllib
from typing import Annotated

from typer import Argument

from glancesim.files.bundled import bundled_studies, copy_study


def studies(name: Annotated[str | None, Argument(help="Copy this one to my-NAME.toml, to edit.")] = None) -> None:
    """List the bundled studies, or copy one to edit."""
    if name is not None:
        print(f"Edit {(copy := copy_study(name))}, and then: glancesim run {copy}")
        return
    for key, path in bundled_studies().items():
        question = tomllib.loads(path.read_text("utf-8"))["question"]
        print(textwrap.fill(f"{key:16}{question}", 100, subsequent_indent=" " * 16))
