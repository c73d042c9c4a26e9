"""Hints for drawing a type of entity, for viewers that have none of the game's code."""

from dataclasses import asdict, dataclass
from typing import Any

from replication.synctree.layout import TypeLayout


@dataclass(frozen=True, kw_only=True)
class Look:
    """How the viewer draws a type."""

    shape: str | None = None
    color: str | None = None
    size_m: float | None = None
    label: str | None = None

    def _describe(self, layout: TypeLayout) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}
