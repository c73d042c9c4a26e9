"""The one entity that holds a world's time and weather."""

from typing import Literal, get_args

from gameplay.engine import api as ow

HOUR_S = 3600
DAY_S = 24 * HOUR_S
Season = Literal["spring", "summer", "autumn", "winter"]
SEASONS: tuple[Season, ...] = get_args(Season)
MAX_SPEED = DAY_S
MAX_WIND_M_S = 60
MAX_NAME_CHARS = 32


class Clock(ow.Node):
    """A reading of the calendar, from which any instance counts on until the next."""

    time_s = ow.Float(0, 1e12, step=0.5)
    read_at_s = ow.Float(0, 1e10, step=0.01)  # in game time
    speed = ow.Float(0, MAX_SPEED)
    season = ow.Enum(*SEASONS)


class Air(ow.Node):
    intensity = ow.Float(0, 1, step=0.005)
    sun = ow.Float(-1, 1, step=0.005)  # the sine of its elevation
    cloud = ow.Float(0, 1, step=0.01)
    rain = ow.Float(0, 1, step=0.01)
    snow = ow.Float(0, 1, step=0.01)
    fog = ow.Float(0, 1, step=0.01)
    wind_m_s = ow.Float(0, MAX_WIND_M_S, step=0.1)
    temperature_c = ow.Float(-200, 200, step=0.1)


class Weather(ow.Node):
    name = ow.Text(MAX_NAME_CHARS)


class Spell(ow.Node, audience=ow.Audience.SERVER):
    """How long this weather lasts, which no player is told."""

    left_s = ow.Float(0, 1e12, step=1)
    is_ordered = ow.Bool()  # by `set_weather`, so it stays even out of its season
    warming_c = ow.Float(-50, 50)


class Calendar(ow.Entity):
    clock = Clock()
    air = Air()
    weather = Weather()
    spell = Spell()
