"""The kinds of prop, and their file."""

from pathlib import Path

import pydantic

from gameplay.damage.health import MAX_POINTS
from gameplay.datafiles import DataFile, DataModel, read_table
from gameplay.engine import api as ow

MAX_KINDS = 1000
MAX_NAME_CHARS = 32
MAX_RADIUS_M = 16
MAX_HEIGHT_M = 200


class PropKind(DataModel):
    """One row of the file of kinds. A `health` of 0 is for what cannot be broken."""

    kind: str = pydantic.Field(min_length=1, max_length=MAX_NAME_CHARS)
    radius_m: float = pydantic.Field(0.5, gt=0, le=MAX_RADIUS_M)
    height_m: float = pydantic.Field(1, gt=0, le=MAX_HEIGHT_M)
    solid: bool = True
    movable: bool = False
    mass_kg: float = pydantic.Field(50, gt=0, le=1e6)
    health: float = pydantic.Field(0, ge=0, le=MAX_POINTS)
    promoted: bool = True
    shape: str = "circle"
    color: str = "gray"

    @pydantic.field_validator("shape", "color")
    @classmethod
    def _can_be_drawn(cls, value: str, info: pydantic.ValidationInfo) -> str:
        try:
            ow.Look(**{str(info.field_name): value.lower()})  # type: ignore[arg-type]
        except ow.DeclarationError as error:
            raise ValueError(str(error)) from None
        return value.lower()


def read_kinds(path: DataFile) -> dict[str, PropKind]:
    table = read_table(Path(path), PropKind, key="kind")
    if len(table.rows) > MAX_KINDS:
        raise table.error(MAX_KINDS, f"there can be at most {MAX_KINDS:,} kinds of prop")
    return {row.kind: row for row in table.rows}
