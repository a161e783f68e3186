"""Results that show their findings in a notebook, and when printed.

The layers below return plain data. Each call hands it on as a subclass that knows its wording.
"""

from dataclasses import fields
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Self

if TYPE_CHECKING:
    from glancesim.report.digest import Digest


class Shown:
    # Named, and not imported, since a program that only wants the tables should not wait for the reports' libraries.
    wording: ClassVar[str]

    @classmethod
    def showing(cls, result: Any, **changes: Any) -> Self:
        """From the plain dataclass that this class extends."""
        return cls(**{field.name: getattr(result, field.name) for field in fields(result) if field.init} | changes)

    def digest(self) -> "Digest":
        digest: Digest = resolve_name(f"glancesim.report.{self.wording}")(self)
        return digest

    def __str__(self) -> str:
        from glancesim.report.terminal import as_text

        return as_text(self.digest())

    def _repr_html_(self) -> str:
        from glancesim.report.pages import TEMPLATES

        return TEMPLATES.get_template("digest.html").render(digest=self.digest())
