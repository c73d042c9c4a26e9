"""The data file that says how many people are out, where and when."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from gameplay.datafiles import DataFile, DataModel, read_document
from replication.jit import Array

_Share = Annotated[float, Field(ge=0, le=1)]
_Hour = Annotated[float, Field(ge=0, lt=24)]


class District(DataModel):
    per_hectare: Annotated[float, Field(ge=0, le=1000)]
    hours: dict[_Hour, _Share] = Field(default={0: 1}, min_length=1)
    characters: dict[str, Annotated[float, Field(gt=0, le=1e9)]] = Field(default_factory=dict)


class _Weather(DataModel):
    rain: _Share = 1
    snow: _Share = 1
    fog: _Share = 1


class _File(DataModel):
    districts: dict[str, District] = Field(default_factory=dict)
    elsewhere: District = District(per_hectare=0)
    weather: _Weather = _Weather()


class Headcount:
    def __init__(self, path: DataFile) -> None:
        self._document = read_document(path, _File)
        self._file = self._document.value

    def check_characters(self, known: Collection[str]) -> None:
        listed = {("districts", name): it for name, it in self._file.districts.items()}
        for keys, district in (listed | {("elsewhere",): self._file.elsewhere}).items():
            for name in sorted(district.characters.keys() - known):
                raise self._document.unknown((*keys, "characters", name), "character", name, known)

    def check_districts(self, known: Collection[str]) -> None:
        for name in sorted(self._file.districts.keys() - known):
            raise self._document.unknown(("districts", name), "district", name, known)

    def district(self, names: Sequence[str], index: int) -> District:
        """The first of several districts is the wild, which is empty unless it is listed."""
        is_wild = index == 0 and len(names) > 1
        unlisted = District(per_hectare=0) if is_wild else self._file.elsewhere
        return self._file.districts.get(names[index], unlisted)

    def per_hectare(self, names: Sequence[str], sky: Any) -> Array:
        """For each of the land's districts, at this hour and in this weather."""
        stay_out = 1.0
        for name, share in self._file.weather:
            stay_out *= 1 - (1 - share) * getattr(sky, name)
        districts = [self.district(names, index) for index in range(len(names))]
        return np.array([it.per_hectare * _share(it, sky.hour) * stay_out for it in districts])


def _share(district: District, hour: float) -> float:
    return float(np.interp(hour, list(district.hours), list(district.hours.values()), period=24))
