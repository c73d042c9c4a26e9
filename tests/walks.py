"""A game of walkers, for the tests of navigation."""

import numpy as np

import overworld as ow
from overworld.kits.navigation import Navigation, Walker
from overworld.kits.population import Presence
from overworld.kits.terrain import Terrain


class Player(ow.Entity):
    transform = ow.Transform()


class Person(ow.Entity):
    transform = ow.Transform()
    tasks = ow.Tasks()
    walker = Walker()
    presence = Presence(origin="script")


class Dog(Person, migration=ow.Migration.PINNED):
    pass


def start(land, *kits, size_m=128, save=None, **settings):
    size_m = land.manifest.size_m if land else size_m
    game = ow.Game("walks", entities=[Player, Person, Dog], size_m=size_m)
    for kit in [*([Terrain(land)] if land else []), *kits, Navigation(**settings)]:
        game.use(kit)
    game.on_join(lambda world, session: world.spawn(Player, at=(20, 20), controller=session))
    sim = ow.Simulation(game, save=save)
    if land and size_m[0] * size_m[1] <= 256**2:
        Terrain.of(sim.world).keep(*np.mgrid[64 : size_m[0] : 128, 64 : size_m[1] : 128], now=True)
    return sim


def walk(sim, at, task, seconds=60, kind=Person):
    """Its track, until the task ends."""
    person = sim.world.spawn(kind, at=at)
    person.tasks.start(task)
    return follow(sim, person, task, seconds)


def follow(sim, person, task, seconds=60):
    transform = person.transform
    track = [(transform.x, transform.y, transform.z)]
    while task.status in ("pending", "running") and len(track) < seconds * 20:
        sim.step()
        track.append((transform.x, transform.y, transform.z))
    return np.array(track)
