"""Small lands and games for the tests of wildlife."""

import functools

import numpy as np

import overworld as ow
from overworld.kits.damage import Health
from overworld.kits.sky import Sky
from overworld.kits.terrain import Terrain, sketch
from overworld.kits.wildlife import Animal, Wildlife

SEA_M = 64
NO_CAPS = {"local_cap": 1000, "night_local_cap": 1000}


class Ranger(ow.Entity):
    transform = ow.Transform()
    health = Health()


@functools.cache
def meadow(**layers):
    """Warm, wet grass, 256 m a side."""
    plain = {"height": 66, "temperature": 10, "humidity": 10}
    return sketch(256, sea_level_m=SEA_M, **plain | layers)


@functools.cache
def coast():
    """Sea west of x = 100, and a cave 4 m high under a hill from (150, 100) to (190, 160)."""

    def in_cave(x, y):
        return (x > 150) & (x < 190) & (y > 100) & (y < 160)

    return sketch(
        256,
        sea_level_m=SEA_M,
        height=lambda x, y: np.clip(SEA_M + (x - 100) / 3, 54, 78),
        shore=lambda x, y: x - 100,
        temperature=10,
        humidity=10,
        cave_floor=lambda x, y: in_cave(x, y) * 68,
        cave_roof=lambda x, y: in_cave(x, y) * 72,
        cave_ground="cave_stone",
        walls=[(200, 20, 204, 80)],
    )


def wild_game(land=None, *, hour=12, season="summer", tick_hz=4, view_m=100, **settings):
    game = ow.Game("wilds", entities=[Ranger], size_m=256, view_m=view_m, tick_hz=tick_hz)
    game.use(Terrain(land or meadow()))
    game.use(Sky(speed=0, hour=hour, season=season))
    game.use(Wildlife(**settings))
    return game


def wilds(*players, seed=1, **options):
    sim = ow.Simulation(wild_game(**options), seed=seed)
    for at in players:
        arrive(sim, at)
    return sim


def arrive(sim, at, **options):
    """Join, with an avatar at this place."""
    client = sim.join(f"ranger-{len(sim.world.sessions)}", **options)
    sim.world.spawn(Ranger, at=at, controller=sim.world.sessions[-1])
    return client


def ranger(sim, number=0):
    return sim.world.sessions[number].avatar


def put(entity, at):
    entity.transform.x, entity.transform.y = at


def live(sim, population=None):
    animals = sim.world.all(Animal)
    animals = animals[~np.asarray(animals.health.is_dead)]
    return animals[animals.creature.population == population] if population else animals


def apart_m(one, other):
    x, y = other if isinstance(other, tuple) else (other.transform.x, other.transform.y)
    return np.hypot(one.transform.x - x, one.transform.y - y)


def births(sim, seconds):
    """Step, and give each tick's new animals while they are as they were born."""
    known = set(sim.world.all(Animal).ids.tolist())
    for _ in range(round(seconds * sim.world.tick_hz)):
        sim.step()
        new = [animal for animal in sim.world.all(Animal) if animal.id not in known]
        known.update(animal.id for animal in new)
        yield from new
