"""The file that says which weather follows which."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, field_validator

from gameplay.datafiles import DataFile, DataModel, read_document
from gameplay.sky.calendar import MAX_NAME_CHARS, MAX_WIND_M_S, SEASONS, Season

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1e6)]
Hours = Annotated[float, Field(gt=0, le=1e6)]
Celsius = Annotated[float, Field(ge=-100, le=100)]


class SeasonRule(DataModel):
    night_c: Celsius
    day_c: Celsius


class WeatherRule(DataModel):
    hours: tuple[Hours, Hours] = (2, 6)
    cloud: Share = 0
    rain: Share = 0
    snow: Share = 0
    fog: Share = 0
    wind_m_s: float = Field(0, ge=0, le=MAX_WIND_M_S)
    warming_c: float = Field(0, ge=-50, le=50)
    next: dict[str, Weight] = Field(default_factory=dict)
    seasons: dict[Season, Weight] = Field(default_factory=dict)

    @field_validator("hours")
    @classmethod
    def _check_order(cls, hours: tuple[float, float]) -> tuple[float, float]:
        if hours[0] > hours[1]:
            raise ValueError("it is the least and then the most")
        return hours

    def weight_in(self, season: Season) -> float:
        return self.seasons.get(season, 1)


class WeatherRules(DataModel):
    change_minutes: float = Field(40, gt=0, le=1e6)
    seasons: dict[Season, SeasonRule]
    weather: dict[Name, WeatherRule] = Field(min_length=1, max_length=256)

    def draw(self, after: str, season: Season, rng: np.random.Generator) -> str:
        """The next weather. If the season allows none of the usual ones, any that it allows."""
        weights = np.array([rule.weight_in(season) for rule in self.weather.values()], float)
        follows = self.weather[after].next if after in self.weather else {}
        if (usual := weights * [follows.get(name, 0) for name in self.weather]).any():
            weights = usual
        return list(self.weather)[rng.choice(len(weights), p=weights / weights.sum())]


def read_rules(path: DataFile) -> WeatherRules:
    document = read_document(Path(path), WeatherRules)
    rules = document.value
    for season in SEASONS:
        if season not in rules.seasons:
            raise document.error(["seasons"], f"it lacks {season}")
        if not any(rule.weight_in(season) for rule in rules.weather.values()):
            raise document.error(["weather"], f"none can come in {season}")
    for name, rule in rules.weather.items():
        for other in sorted(rule.next.keys() - rules.weather.keys()):
            raise document.unknown(
                ["weather", name, "next", other], "weather", other, rules.weather
            )
    return rules
