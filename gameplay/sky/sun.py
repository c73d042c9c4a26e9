"""Where the sun stands, and how much light it gives."""

import math

from gameplay.sky.calendar import DAY_S

_TILT = math.radians(23.44)
_MIDSUMMER = 3 / 8  # of a year, which begins with spring
_DUSK, _FULL_DAY = math.sin(math.radians(-9)), math.sin(math.radians(12))
_NIGHT_LUX, _ZENITH_LUX, _TWILIGHT_LUX = 0.2, 110_000, 2000


def sun_at(time_s: float, year_s: float, latitude: float) -> float:
    """The sine of its elevation."""
    declination = _TILT * math.cos(math.tau * (time_s / year_s - _MIDSUMMER))
    overhead = -math.cos(math.tau * time_s / DAY_S) * math.cos(declination) * math.cos(latitude)
    return min(max(overhead + math.sin(declination) * math.sin(latitude), -1), 1)


def intensity_of(sun: float, cloud: float) -> float:
    """Cloud dims the day a little, and never makes it night."""
    share = min(max((sun - _DUSK) / (_FULL_DAY - _DUSK), 0), 1)
    return share * share * (3 - 2 * share) * (1 - 0.3 * cloud**2)


def lux_of(sun: float, cloud: float) -> float:
    twilight = _TWILIGHT_LUX * intensity_of(sun, 0) ** 3
    return (_NIGHT_LUX + twilight + _ZENITH_LUX * max(sun, 0)) * (1 - 0.9 * cloud**2)
