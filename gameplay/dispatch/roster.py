"""The data file of one service: its units, and which go to an incident of each level."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from gameplay.datafiles import DataFile, DataModel, read_document
from replication.naming import unknown

MAX_NAME_CHARS = 32

_Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]
_Count = Annotated[int, Field(ge=0, le=64)]
_Points = Annotated[float, Field(ge=0, le=100_000)]


class UnitKind(DataModel):
    role: str = "attend"
    comes: Literal["road", "foot", "air", "ahead"] = "road"
    vehicle: str = ""
    vehicles: Annotated[int, Field(ge=1, le=8)] = 1
    crew: Annotated[int, Field(ge=1, le=16)] = 1
    weapon: str = ""
    health: _Points = 100
    armour: _Points = 0
    color: Annotated[str, Field(max_length=24)] = "#f2f2f2"
    cost: Annotated[int, Field(ge=1, le=1000)] = 1
    leash_m: Annotated[float, Field(gt=0, le=1e5)] = 500
    districts: tuple[str, ...] = ()


class _File(DataModel):
    budget: Annotated[int, Field(ge=0, le=10_000)]
    every_s: Annotated[float, Field(ge=0, le=3600)] = 2
    units: dict[_Name, UnitKind]
    levels: Annotated[list[dict[str, _Count]], Field(min_length=1, max_length=16)]


class Roster:
    def __init__(self, path: DataFile, roles: Collection[str]) -> None:
        self._document = document = read_document(path, _File)
        file = document.value
        self.budget, self.every_s = file.budget, file.every_s
        self.units, self.levels = file.units, file.levels
        self._check("role", "role", roles)
        for name, unit in self.units.items():
            if bool(unit.vehicle) == (unit.comes == "foot"):
                cause = 'a unit has a vehicle, or else comes = "foot"'
                raise document.error(("units", name, "vehicle"), cause)
            if unit.vehicles > 1 and unit.comes != "ahead":
                cause = 'only a unit that comes = "ahead" has several vehicles'
                raise document.error(("units", name, "vehicles"), cause)
        for index, level in enumerate(self.levels):
            for name in sorted(level.keys() - self.units.keys()):
                raise document.unknown(("levels", index, name), "unit", name, self.units)
        self.has_local_units = any(unit.districts for unit in self.units.values())
        self.least_cost = min((unit.cost for unit in self.units.values()), default=1)

    def _check(self, key: str, kind: str, known: Collection[str], way_out: str = "") -> None:
        for name, unit in self.units.items():
            given = getattr(unit, key)
            for value in given if isinstance(given, tuple) else [given] * bool(given):
                if value not in known:
                    cause = unknown("the game", kind, value, known) + way_out
                    raise self._document.error(("units", name, key), cause)

    def check_weapons(self, weapons: Collection[str]) -> None:
        way_out = " To keep the stock weapons, write Combat([Combat.WEAPONS, your_file])."
        self._check("weapon", "weapon", weapons, way_out)

    def check_districts(self, districts: Collection[str]) -> None:
        self._check("districts", "district", districts)

    def check_vehicles(self, models: Mapping[str, Any]) -> None:
        self._check("vehicle", "vehicle model", models)
        for name, unit in self.units.items():
            if unit.comes in ("road", "air") and unit.crew > (seats := models[unit.vehicle].seats):
                cause = f"a {unit.vehicle} has only {seats} seats"
                raise self._document.error(("units", name, "crew"), cause)

    def wanted_at(self, level: int, district: str) -> list[str]:
        """The units for an incident, in the order that they are sent: one of each kind, in turn."""
        counts = self.levels[min(level, len(self.levels)) - 1]
        return [
            name
            for round_ in range(max(counts.values(), default=0))
            for name, count in counts.items()
            if round_ < count and district in (self.units[name].districts or (district,))
        ]
