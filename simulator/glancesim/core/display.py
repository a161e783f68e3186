"""Results that can show themselves, in a notebook or when printed."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal


class Displayed:
    """The wording lies in `report`, which this layer must not import, so the package hands in `render`."""

    render: ClassVar[Callable[[Any, Literal["html", "text"]], str]]

    def _repr_html_(self) -> str:
        return Displayed.render(self, "html")

    def __str__(self) -> str:
        return Displayed.render(self, "text")
