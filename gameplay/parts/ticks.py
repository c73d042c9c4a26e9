"""Game time, counted in ticks."""

from gameplay.engine import api as ow


def game_tick(world: ow.World) -> int:
    return round(world.time_s * world.tick_hz)


def ticks_in(world: ow.World, seconds: float) -> int:
    return max(round(seconds * world.tick_hz), 1)
