"""The rules that say which species may be born where, from files and from Python."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from gameplay.datafiles import DataFile, DataModel, Table, read_table
from gameplay.engine import api as ow
from gameplay.sky.calendar import SEASONS
from gameplay.terrain.layers import GROUNDS
from gameplay.wildlife.site_kernels import ROW_FIELDS
from gameplay.wildlife.species import Bestiary, Name
from replication.naming import unknown

LOCATIONS = ("surface", "cave", "water")
POPULATIONS = ("regular", "night")
UNDERFOOT = (*GROUNDS, "water")
MAX_ROWS = 4096
MAX_GROUP = 64

_Climate = Annotated[int, Field(ge=0, le=15)]
_GroupSize = Annotated[int, Field(ge=0, le=MAX_GROUP)]
_OF_THE_RULE = ("species", "location", "population", "group_min", "group_max", "coats")


class Site(NamedTuple):
    """A point where an animal might be born. `roof_m` is inf in the open, and under water it is
    the surface. `light` is from 0 to 15, like `temperature` and `humidity`.
    """

    x: float
    y: float
    z: float
    roof_m: float
    shore_m: float
    temperature: int
    humidity: int
    light: int
    ground: str
    location: str


@dataclass(frozen=True)
class SpawnRule:
    """A rule in Python. `suitability(world, site)` gives its weight at a `Site`.

    `group(world, site)` lists the members, each a species or (species, coat). Without it, one
    animal is born, of one of `species`.
    """

    name: str
    species: str | Sequence[str]
    suitability: Callable[[ow.World, Site], float]
    _: KW_ONLY
    location: str = "surface"
    population: str = "regular"
    group: Callable[[ow.World, Site], Iterable[str | tuple[str, str]]] | None = None


class Coat(DataModel):
    name: Name
    chance: Annotated[float, Field(ge=0, le=1)]
    climate: Literal["warm", "cold", "any"] = "any"


def _as_coats(items: Any) -> Any:
    parts = [[part.strip().lower() for part in item.split(":")] for item in items]
    if any(len(each) not in (2, 3) for each in parts):
        raise ValueError("a coat is name:chance or name:chance:climate")
    return [
        {"name": name, "chance": chance.replace(",", "."), "climate": "".join(climate) or "any"}
        for name, chance, *climate in parts
    ]


class Row(DataModel):
    rule: Name
    species: Annotated[tuple[Name, ...], Field(min_length=1)]
    location: Literal["surface", "cave", "water"]
    population: Literal["regular", "night"] = "regular"
    weight: Annotated[float, Field(ge=0, le=1e9)]
    group_min: _GroupSize = 1
    group_max: _GroupSize = 1
    temperature_min: _Climate = 0
    temperature_max: _Climate = 15
    humidity_min: _Climate = 0
    humidity_max: _Climate = 15
    height_below: float | None = None
    shore_above: float | None = None
    shore_below: float | None = None
    light_max: _Climate = 15
    sky_intensity_below: Annotated[float, Field(gt=0)] | None = None
    ground: tuple[Name, ...] = ()
    season: tuple[Literal["any", "spring", "summer", "autumn", "winter"], ...] = ()
    coats: Annotated[tuple[Coat, ...], BeforeValidator(_as_coats), Field(max_length=MAX_GROUP)] = ()
    notes: str = ""

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        for name in ("group", "temperature", "humidity"):
            if getattr(self, f"{name}_min") > getattr(self, f"{name}_max"):
                raise ValueError(f"{name}_min is above {name}_max, so the range is empty")
        if _or(self.shore_above, -math.inf) >= _or(self.shore_below, math.inf):
            raise ValueError("shore_above is not under shore_below, so the range is empty")
        for name in set(self.ground) - set(UNDERFOOT):
            raise ValueError(unknown("land", "ground", name, UNDERFOOT))
        return self

    def _as_numbers(self, rule: int) -> list[float]:
        """For the kernel. A list of choices is a mask of bits."""
        seasons = SEASONS if "any" in self.season or not self.season else self.season
        numbers = dict(self) | {
            "rule": rule,
            "location": LOCATIONS.index(self.location),
            "population": POPULATIONS.index(self.population),
            "shore_above": _or(self.shore_above, -math.inf),
            "ground": sum(1 << UNDERFOOT.index(name) for name in set(self.ground or UNDERFOOT)),
            "season": sum(1 << SEASONS.index(name) for name in set(seasons)),
        }
        return [_or(numbers[name], math.inf) for name in ROW_FIELDS]


def _or(value: float | None, otherwise: float) -> float:
    return otherwise if value is None else value


class Rulebook:
    """A rule from a file is its first `Row`. Those from Python come last."""

    def __init__(
        self, paths: Iterable[DataFile], coded: Iterable[SpawnRule], bestiary: Bestiary
    ) -> None:
        self.rules: list[Row | SpawnRule] = []
        self.names: dict[str, int] = {}
        self.kinds: list[list[int]] = []
        self._bestiary = bestiary
        rows: list[list[float]] = []
        for path in paths:
            self._add_table(read_table(path, Row), rows)
        self.rows = np.array(rows, np.float64).reshape(-1, len(ROW_FIELDS))
        self.coded: dict[int, SpawnRule] = {}
        for rule in coded:
            self._add_coded(rule)
        self.has_rules, self.has_coded = np.zeros((2, len(POPULATIONS), len(LOCATIONS)), np.bool_)
        for each in self.rules:
            at = POPULATIONS.index(each.population), LOCATIONS.index(each.location)
            self.has_rules[at] = True
            self.has_coded[at] |= isinstance(each, SpawnRule)
        self.species_of = np.zeros((len(self.rules), len(bestiary.all)), np.int64)
        for number, kinds in enumerate(self.kinds):
            self.species_of[number, kinds] = 1

    def _add_table(self, table: Table[Row], rows: list[list[float]]) -> None:
        first = len(self.rules)
        for index, row in enumerate(table):
            try:
                if self.names.get(row.rule, -1) < first:
                    self._add(row.rule, row, row.species)
                number = self.names[row.rule]
                for name in _OF_THE_RULE:
                    if getattr(row, name) != getattr(self.rules[number], name):
                        raise ValueError(f"the rows of the rule {row.rule!r} differ in {name}")
                if len(rows) == MAX_ROWS:
                    raise ValueError(f"a game can have {MAX_ROWS:,} rows of rules")
            except ValueError as error:
                raise table.error(index, str(error)) from None
            rows.append(row._as_numbers(number))

    def _add_coded(self, rule: SpawnRule) -> None:
        if not isinstance(rule, SpawnRule):
            raise ow.DeclarationError(f"Wildlife: rules takes SpawnRules, not {rule!r}")
        try:
            for kind, known in (("location", LOCATIONS), ("population", POPULATIONS)):
                if getattr(rule, kind) not in known:
                    raise ValueError(unknown("Wildlife", kind, getattr(rule, kind), known))
            if not callable(rule.suitability) or not (rule.group is None or callable(rule.group)):
                raise ValueError("suitability and group are functions of (world, site)")
            if not rule.species:
                raise ValueError("it names no species")
            self.coded[len(self.rules)] = rule
            species = [rule.species] if isinstance(rule.species, str) else rule.species
            self._add(rule.name, rule, species)
        except ValueError as error:
            raise ow.DeclarationError(f"the rule {rule.name!r}: {error}") from None

    def _add(self, name: str, rule: Row | SpawnRule, species: Iterable[str]) -> None:
        if name in self.names:
            raise ValueError(f"the rule id {name!r} is taken")
        self.kinds.append([self.kind_for(each, rule.location) for each in species])
        self.names[name] = len(self.rules)
        self.rules.append(rule)

    def kind_for(self, species: str, location: str) -> int:
        kinds = self._bestiary.kinds
        if species not in kinds:
            missing = unknown("the game", "species", species, kinds)
            raise ValueError(f"{missing} A new one needs a row in a file given as `animals`.")
        moves = self._bestiary.all[kinds[species]].moves
        if (moves == "swim") != (location == "water"):
            raise ValueError(f"{species} moves by {moves!r}, so its location cannot be {location}")
        return kinds[species]
