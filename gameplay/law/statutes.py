"""The data file of crimes and wanted levels."""

import itertools
from typing import Annotated

from pydantic import Field

from gameplay.datafiles import DataFile, DataModel, read_document
from gameplay.law.wanted import MAX_HEAT, MAX_LEVEL

_Heat = Annotated[float, Field(gt=0, le=MAX_HEAT)]
_Seconds = Annotated[float, Field(ge=0, le=86_400)]


class Crime(DataModel):
    heat: _Heat
    again_s: _Seconds = 1
    of_people: bool = False
    angers_gangs: bool = False


class Level(DataModel):
    heat: _Heat
    search_s: _Seconds


class Statutes(DataModel):
    shoot_from: Annotated[int, Field(ge=1)] = 2
    levels: Annotated[list[Level], Field(min_length=1, max_length=MAX_LEVEL)]
    crimes: dict[str, Crime]

    def level_at(self, heat: float) -> int:
        return sum(heat >= level.heat for level in self.levels)


def read_statutes(path: DataFile) -> Statutes:
    document = read_document(path, Statutes)
    for index, (lower, higher) in enumerate(itertools.pairwise(document.value.levels), 1):
        if higher.heat <= lower.heat:
            raise document.error(
                ("levels", index, "heat"), "each level takes more heat than the last"
            )
    return document.value
