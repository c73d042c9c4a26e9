"""The file of vehicle models."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from gameplay.datafiles import DataFile, DataModel, read_table
from gameplay.vehicles.executors import ExecutorTable
from gameplay.vehicles.nodes import MAX_SEATS, MAX_SPEED_M_S, NAME_CHARS, PAINTS
from gameplay.vehicles.records import BOAT, HELICOPTER, PLANE, SUBMARINE

_HANDLING = (
    "seats", "top_m_s", "accel_m_s2", "brake_m_s2", "grip_m_s2", "turn_m", "climb_m_s", "stall_m_s",
)  # fmt: skip
_AFLOAT = {
    BOAT: {"buoyancy": 3, "water_drag": 0.03},
    SUBMARINE: {"buoyancy": 1.05, "water_drag": 0.02},
}
_SINKING = {"buoyancy": 0.7}
_Rate = Annotated[float, Field(ge=0.5, le=50)]


class Model(DataModel):
    name: str = Field(min_length=1, max_length=NAME_CHARS)
    kind: str = "car"
    seats: int = Field(4, ge=1, le=MAX_SEATS)
    length_m: float = Field(4.4, ge=0.5, le=12)
    width_m: float = Field(1.8, ge=0.3, le=6)
    height_m: float = Field(1.4, ge=0.5, le=10)
    mass_kg: float = Field(1300, ge=10, le=1e6)
    health: float = Field(400, gt=0, le=100_000)
    top_m_s: float = Field(35, ge=1, le=MAX_SPEED_M_S - 20)
    accel_m_s2: _Rate = 5
    brake_m_s2: _Rate = 9
    grip_m_s2: _Rate = 9
    turn_m: float = Field(4, ge=1, le=1000)
    climb_m_s: float = Field(0, ge=0, le=50)
    stall_m_s: float = Field(0, ge=0)
    paints: tuple[str, ...] = ("white",)

    def nodes(self, table: ExecutorTable) -> dict[str, dict[str, Any]]:
        """What a new vehicle's nodes hold."""
        row = table.kinds.index(self.kind)
        size = {
            name: getattr(self, name) for name in ("length_m", "width_m", "height_m", "mass_kg")
        }
        chassis = {name: getattr(self, name) for name in _HANDLING}
        return {
            "body": size | _AFLOAT.get(table.likes[row], _SINKING) | {"friction": 1, "step_m": 0.4},
            "health": {"points": self.health, "full": self.health},
            "chassis": chassis | {"model": self.name, "kind": row, "motion": table.likes[row]},
        }


def read_models(path: DataFile, executors: ExecutorTable) -> dict[str, Model]:
    table, models = read_table(Path(path), Model, key="name"), {}

    def known(index: int, what: str, name: str, names: Collection[str]) -> str:
        for each in names:
            if each.casefold() == name.casefold():
                return each
        raise table.unknown(index, what, name, names)

    for index, model in enumerate(table):
        kind = known(index, "kind of vehicle", model.kind, executors.kinds)
        paints = tuple(known(index, "paint", paint, PAINTS) for paint in model.paints or ["white"])
        like = executors.likes[executors.kinds.index(kind)]
        if like in (HELICOPTER, PLANE, SUBMARINE) and not model.climb_m_s:
            raise table.error(index, f"a {kind} needs a climb_m_s above 0")
        if like == PLANE and not 1 <= model.stall_m_s <= 0.8 * model.top_m_s:
            raise table.error(index, f"a {kind} needs a stall_m_s from 1 to 80% of its top_m_s")
        if model.width_m > model.length_m:
            raise table.error(index, "its width_m is more than its length_m")
        models[model.name] = model.model_copy(update={"kind": kind, "paints": paints})
    return models
