"""Each species' body and habits, and who hunts and fears whom."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, field_validator, model_validator

from gameplay.datafiles import DataFile, DataModel, read_table
from gameplay.engine import api as ow

DATA = Path(__file__).parent / "data"
MAX_SPECIES = 1024
MAX_SPEED_M_S = 20
NAME_CHARS = 32


def _checked_color(color: str) -> str:
    try:
        ow.Look(color=color)
    except ow.DeclarationError as error:
        raise ValueError(str(error).removeprefix("Look: ")) from None
    return color


Name = Annotated[str, Field(pattern=r"^[\w -]+$", max_length=NAME_CHARS), AfterValidator(str.lower)]
_Size = Annotated[float, Field(gt=0, le=50)]
_Speed = Annotated[float, Field(gt=0, le=MAX_SPEED_M_S)]
_Range = Annotated[float, Field(ge=0, le=100)]


class Species(DataModel):
    """One row of `animals.csv`."""

    species: Name
    moves: Literal["walk", "swim", "fly"] = "walk"
    diet: Literal["plants", "meat", "both"] = "plants"
    sleeps: Literal["night", "day", "never"] = "night"
    length_m: _Size = 1
    width_m: _Size = 0.5
    height_m: _Size = 0.8
    color: Annotated[str, AfterValidator(_checked_color)] = "tan"
    walk_m_s: _Speed = 1
    run_m_s: _Speed = 7
    health: Annotated[float, Field(gt=0, le=100_000)] = 50
    bite: Annotated[float, Field(ge=0, le=100_000)] = 0
    shy_m: _Range = 10
    fierce_m: _Range = 0
    fly_m: _Range = 6
    coats: tuple[str, ...] = ()

    @field_validator("coats")
    @classmethod
    def _are_colored(cls, coats: tuple[str, ...]) -> tuple[str, ...]:
        for coat in coats:
            if coat.count(":") != 1:
                raise ValueError("a coat is name:colour, as in bay:#7a4322")
            _checked_color(coat.split(":")[1].strip())
        return coats

    @model_validator(mode="after")
    def _can_attack(self) -> Self:
        if self.fierce_m and not self.bite:
            raise ValueError("a species with a fierce_m needs a bite above 0")
        return self

    @property
    def reach_m(self) -> float:
        """From its centre, how far it can bite."""
        return self.length_m / 2 + 0.8

    def color_of(self, coat: str) -> str:
        """The colour of a coat, or the species' own."""
        pairs = (each.split(":") for each in self.coats)
        return next((it.strip() for name, it in pairs if name.strip().lower() == coat), self.color)

    def hunts(self, other: "Species") -> bool:
        """It eats meat, and the other lives where it does and is no match for it."""
        is_weaker = other.bite * 2 < self.bite and other.health <= 2 * self.health
        shares_home = (self.moves == "swim") == (other.moves == "swim")
        return self.diet != "plants" and is_weaker and shares_home


class Bestiary:
    """The species by `kind`, which is a place in `all`. The kind after them is a player's."""

    def __init__(self, paths: Iterable[DataFile], hunt_m: float) -> None:
        by_name: dict[str, Species] = {}
        for path in (DATA / "animals.csv", *paths):
            table = read_table(path, Species, key="species")
            for index, row in enumerate(table):
                by_name[row.species] = row
                if len(by_name) > MAX_SPECIES:
                    raise table.error(index, f"a game can have {MAX_SPECIES:,} species")
        self.all = list(by_name.values())
        self.kinds = {name: kind for kind, name in enumerate(by_name)}
        self.player = len(self.all)
        hunts = np.array([[one.hunts(other) for other in self.all] for one in self.all])
        shy_m, fierce_m, self.fly_m = (
            np.array([getattr(each, name) for each in self.all], np.float64)
            for name in ("shy_m", "fierce_m", "fly_m")
        )
        # By [who notices, whom]. What stands up to players still runs from what hunts it.
        wary_m = np.maximum(shy_m, fierce_m)[:, None] * hunts.T
        self.flee_m = np.ascontiguousarray(np.column_stack([wary_m, shy_m]))
        self.attack_m = np.ascontiguousarray(np.column_stack([hunts * hunt_m, fierce_m]))
        self.is_hunter = np.asarray(hunts.any(axis=1))
        self.widest_m = np.maximum(self.flee_m, self.attack_m).max(axis=1)
