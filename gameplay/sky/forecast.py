"""What moves a calendar on, on the server."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gameplay.sky.calendar import DAY_S, HOUR_S, SEASONS, Season
from gameplay.sky.rules import WeatherRules
from gameplay.sky.sun import intensity_of, sun_at

_WARMEST_HOUR = 15
# How far each may move in the rules' `change_minutes`
_SWINGS = {"cloud": 1, "rain": 1, "snow": 1, "fog": 1, "wind_m_s": 20, "warming_c": 10}


@dataclass(frozen=True)
class Forecast:
    rules: WeatherRules
    season_days: int
    latitude: float

    def season_at(self, time_s: float) -> Season:
        return SEASONS[int(time_s // DAY_S) // self.season_days % len(SEASONS)]

    def next_day_in(self, season: str, day: int) -> int:
        """That day if it is in the season, or else the middle of the next such season."""
        if self.season_at(day * DAY_S) == season:
            return day
        middle = SEASONS.index(season) * self.season_days + self.season_days // 2
        return day + (middle - day) % (len(SEASONS) * self.season_days)

    def begin(self, calendar: Any, name: str, rng: np.random.Generator) -> None:
        calendar.weather.name = name
        calendar.spell.left_s = rng.uniform(*self.rules.weather[name].hours) * HOUR_S
        calendar.spell.is_ordered = False

    def pass_time(self, calendar: Any, passed_s: float, rng: np.random.Generator) -> None:
        """Let the weather run on to the time that the calendar shows."""
        spell, name = calendar.spell, calendar.weather.name
        season = self.season_at(calendar.clock.time_s)
        spell.left_s = max(spell.left_s - passed_s, 0)
        rule = self.rules.weather.get(name)  # a save may be older than the rules
        if rule is None or not spell.left_s or not (spell.is_ordered or rule.weight_in(season)):
            self.begin(calendar, self.rules.draw(name, season, rng), rng)
        self.drift(calendar, passed_s / (self.rules.change_minutes * 60))

    def drift(self, calendar: Any, share: float) -> None:
        """Move the air towards its weather by a share of a whole change, and light it."""
        air, time_s = calendar.air, calendar.clock.time_s
        rule = self.rules.weather[calendar.weather.name]
        for name, swing in _SWINGS.items():
            node = calendar.spell if name == "warming_c" else air
            now, most = getattr(node, name), swing * share
            setattr(node, name, min(max(getattr(rule, name), now - most), now + most))
        calendar.clock.season = self.season_at(time_s)
        air.sun = sun_at(time_s, len(SEASONS) * self.season_days * DAY_S, self.latitude)
        air.intensity = intensity_of(air.sun, air.cloud)
        air.temperature_c = self._usual_c(time_s) + calendar.spell.warming_c

    def _usual_c(self, time_s: float) -> float:
        """A season's figures hold at its middle, and blend into the next one's."""
        past, share = divmod(time_s / (self.season_days * DAY_S) - 0.5, 1)
        warmth = (1 + math.cos(math.tau * (time_s / HOUR_S - _WARMEST_HOUR) / 24)) / 2
        seasons = (self.rules.seasons[SEASONS[int(past + n) % len(SEASONS)]] for n in (0, 1))
        before, after = (it.night_c + (it.day_c - it.night_c) * warmth for it in seasons)
        return before + (after - before) * share
