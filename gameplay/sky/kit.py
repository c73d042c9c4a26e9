"""The kit that gives a world days, seasons and weather."""

import math
from pathlib import Path
from typing import Any

from gameplay.datafiles import DataFile
from gameplay.engine import api as ow
from gameplay.parts.arguments import number, whole_number
from gameplay.parts.systems import named_system
from gameplay.sky.calendar import DAY_S, HOUR_S, MAX_SPEED, SEASONS, Calendar
from gameplay.sky.conditions import Conditions, check_name
from gameplay.sky.forecast import Forecast
from gameplay.sky.rules import read_rules

# A new reading is taken after this much game time, or this much of the calendar's.
_READING_S, _READING_CALENDAR_S = 0.99, 120


class _HeldSky:
    conditions: Conditions | None = None


class Sky(ow.Kit):
    """A calendar that runs `speed` times as fast as game time, and weather by the file `rules`.

    A new world starts at `hour`, in the middle of `season`, with `weather` or else the first in the
    file. A season lasts `season_days`. The further the `latitude` (radians) is from 0, the longer
    the nights of winter.
    """

    is_sole = True
    can_split = True  # the lead shard has the calendar, and the others a clone of it
    RULES = Path(__file__).with_name("data") / "weather.toml"

    def __init__(
        self,
        *,
        speed: float = 60,
        hour: float = 12,
        season: str = "summer",
        weather: str | None = None,
        season_days: int = 7,
        latitude: float = 0.8,
        rules: DataFile = RULES,
    ) -> None:
        known = read_rules(rules)
        self._weather = next(iter(known.weather)) if weather is None else weather
        self._speed = number(speed, "speed", 0, MAX_SPEED)
        number(hour, "hour", 0, 24)
        check_name(season, "season", SEASONS, ow.DeclarationError)
        check_name(self._weather, "weather", known.weather, ow.DeclarationError)
        whole_number(season_days, "season_days", 1, 10_000)
        number(latitude, "latitude, in radians,", 0, 1.57)
        self._forecast = Forecast(known, season_days, latitude)
        day = SEASONS.index(season) * season_days + season_days // 2
        self._start_s = day * DAY_S + hour % 24 * HOUR_S

    @classmethod
    def of(cls, world: Any) -> Conditions:
        """The time and weather of a world or a mirror. Without this kit, a clear summer noon."""
        if not isinstance(world, ow.World):
            return Conditions(world, None)
        held = world.resource(_HeldSky)
        if held.conditions is None:
            kit = world.kit(cls) if world.is_server else None
            held.conditions = Conditions(world, kit._forecast if kit else None)
            if kit is not None:
                kit._begin(world)
        return held.conditions

    def install(self, game: ow.Game) -> None:
        """Declare the calendar and the tunable `sky_speed`."""

        class SkyTunables(ow.Tunables):
            sky_speed = ow.Float(0, MAX_SPEED, default=self._speed)

        game.declare(entities=[Calendar], tunables=SkyTunables)
        game.on_start(self._begin)
        game.on_load(self._begin)
        game.on_tune(self._change_speed)
        game.system(ow.Phase.INPUT, every_s=0.25)(self._turn_sky)

    def _begin(self, world: ow.World) -> None:
        if world.is_lead and not len(world.all(Calendar)):
            clock = {"time_s": self._start_s, "read_at_s": world.time_s}
            calendar = world.spawn(Calendar, clock=clock)
            self._forecast.begin(calendar, self._weather, world.rng)
            calendar.spell.is_ordered = True
            self._forecast.drift(calendar, math.inf)
        self._change_speed(world, {})

    def _change_speed(self, world: ow.World, old: dict[str, Any]) -> None:
        if world.is_lead and (sky := self.of(world)).speed != world.tunables.sky_speed:
            sky._catch_up()

    @named_system
    def _turn_sky(self, world: ow.World, dt_s: float) -> None:
        if not world.is_lead:
            return
        self._begin(world)  # a game may clear its world of every entity, and a lead may be new
        sky = self.of(world)
        since_s = world.time_s - sky._calendar.clock.read_at_s
        if sky.speed and (since_s >= _READING_S or since_s * sky.speed >= _READING_CALENDAR_S):
            sky._catch_up()
