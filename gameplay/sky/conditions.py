"""The time and the weather of one world, as a game's code reads and sets them."""

import math
from types import SimpleNamespace
from typing import Any

from gameplay.engine import api as ow
from gameplay.parts.arguments import number
from gameplay.sky.calendar import DAY_S, HOUR_S, SEASONS, Calendar
from gameplay.sky.forecast import Forecast
from gameplay.sky.sun import lux_of
from replication.naming import unknown

MAX_DAY = 10**6
_NOON: Any = SimpleNamespace(
    clock=SimpleNamespace(time_s=12.0 * HOUR_S, read_at_s=0.0, speed=0.0, season="summer"),
    air=SimpleNamespace(
        intensity=1.0, sun=0.9, cloud=0.0, rain=0.0, snow=0.0, fog=0.0,
        wind_m_s=0.0, temperature_c=22.0,
    ),
    weather=SimpleNamespace(name="clear"),
)  # fmt: skip


def check_name(value: Any, kind: str, names: Any, error: type[Exception] = ValueError) -> None:
    if not isinstance(value, str) or value not in names:
        raise error(unknown("the sky", kind, value, names))


def _reading(node: str, field: str, doc: str) -> Any:
    return property(lambda self: getattr(getattr(self._calendar, node), field), doc=doc)


class Conditions:
    """The time and the weather, as `Sky.of(world)` gives them. Each reading is the current one."""

    def __init__(self, world: Any, forecast: Forecast | None) -> None:
        self._world = world
        self._forecast = forecast  # only the server of a game with the kit has one
        self._entity: Any = None

    @property
    def _calendar(self) -> Any:
        if self._entity is None or not self._entity.alive:
            has_type = Calendar.__name__ in self._world._store.schema.entities
            found: Any = self._world.all(Calendar.__name__) if has_type else ()
            if not len(found):
                return _NOON
            self._entity = found[0]
        return self._entity

    speed: float = _reading("clock", "speed", "Calendar seconds in each second of game time.")
    season: str = _reading("clock", "season", "Spring, summer, autumn or winter, in lower case.")
    intensity: float = _reading("air", "intensity", "From 0 at night to 1 on a clear day.")
    weather: str = _reading("weather", "name", "The weather that has come, or is coming.")
    cloud: float = _reading("air", "cloud", "From 0 to 1.")
    rain: float = _reading("air", "rain", "From 0 to 1.")
    snow: float = _reading("air", "snow", "From 0 to 1.")
    fog: float = _reading("air", "fog", "From 0 to 1.")
    wind_m_s: float = _reading("air", "wind_m_s", "The wind's speed.")
    temperature_c: float = _reading("air", "temperature_c", "The air's temperature.")

    @property
    def time_s(self) -> float:
        """Calendar seconds since the midnight that began the first spring."""
        clock = self._calendar.clock
        # A mirror keeps no game time, so it has only the last reading.
        since_s = getattr(self._world, "time_s", 0) - clock.read_at_s
        return float(clock.time_s + max(since_s, 0) * clock.speed)

    @property
    def day(self) -> int:
        """Whole days since then."""
        return int(self.time_s // DAY_S)

    @property
    def hour(self) -> float:
        """From 0 up to 24."""
        return self.time_s % DAY_S / HOUR_S

    @property
    def level(self) -> int:
        """The intensity on the scale of lamps, from 0 to 15."""
        return round(self.intensity * 15)

    @property
    def lux(self) -> float:
        """The light on open ground."""
        air = self._calendar.air
        return lux_of(air.sun, air.cloud)

    def set_time(
        self, hour: float | None = None, *, season: str | None = None, day: int | None = None
    ) -> None:
        """Jump forward to the next such hour and season, or to that hour of any `day`."""
        forecast, now_s = self._in_charge("set_time"), self.time_s
        of_day_s = now_s % DAY_S
        if hour is not None:
            of_day_s = number(hour, "hour", 0, 24, error=ValueError) * HOUR_S
        if day is None:
            day = self.day + (of_day_s < now_s % DAY_S)
        day = int(number(day, "day", 0, MAX_DAY, error=ValueError) + of_day_s // DAY_S)
        if season is not None:
            check_name(season, "season", SEASONS)
            day = forecast.next_day_in(season, day)
        self._catch_up()
        self._calendar.clock.time_s = day * DAY_S + of_day_s % DAY_S
        forecast.pass_time(self._calendar, 0, self._world.rng)

    def set_weather(
        self, name: str, *, hours: float | None = None, gradually: bool = False
    ) -> None:
        """Bring on a weather in any season, for its usual time or for `hours`, which may be inf."""
        forecast = self._in_charge("set_weather")
        check_name(name, "weather", forecast.rules.weather)
        if hours is not None:
            number(hours, "hours", 0, math.inf, error=ValueError)
        self._catch_up()
        calendar = self._calendar
        forecast.begin(calendar, name, self._world.rng)
        calendar.spell.is_ordered = True
        if hours is not None:
            calendar.spell.left_s = min(hours * HOUR_S, MAX_DAY * DAY_S)
        forecast.drift(calendar, 0 if gradually else math.inf)

    def _in_charge(self, call: str) -> Forecast:
        if not getattr(self._world, "is_server", False):
            raise ow.NotAuthority(f"{call} works only on the server, and this is a client")
        if self._forecast is None:
            raise ow.DeclarationError(f"{call} needs the kit; add game.use(Sky())")
        self._world.wake()
        return self._forecast

    def _catch_up(self) -> None:
        """Take a new reading, and let the weather run on to it."""
        assert self._forecast is not None
        clock, now_s = self._calendar.clock, self.time_s
        passed_s = now_s - clock.time_s
        clock.time_s, clock.read_at_s = now_s, self._world.time_s
        clock.speed = self._world.tunables.sky_speed
        self._forecast.pass_time(self._calendar, passed_s, self._world.rng)
