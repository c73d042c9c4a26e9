"""A small game with every sort of body, on any land."""

import math

import numpy as np

import overworld as ow
from overworld.kits.damage import Damage, Health, Hurt
from overworld.kits.physics import Body, Character, Physics
from overworld.kits.population import Presence
from overworld.kits.senses import Disturbance
from overworld.kits.terrain import Terrain, sketch

LENT = ow.Migration.NEAREST


class Person(ow.Entity, migration=LENT):
    transform = ow.Transform()
    body = Body()
    character = Character()
    health = Health()
    presence = Presence(origin="script")
    tasks = ow.Tasks()


class Player(ow.Entity):
    transform = ow.Transform()
    body = Body()
    character = Character()
    health = Health()


class Car(ow.Entity, migration=LENT):
    transform = ow.Transform()
    body = Body(length_m=4.4, width_m=1.8, height_m=1.4, mass_kg=1200, friction=0, step_m=0.4)
    health = Health(points=50_000, full=50_000, height_m=0)


class Crate(ow.Entity):
    transform = ow.Transform()
    body = Body(width_m=0.8, height_m=0.8, mass_kg=20, friction=0.5, buoyancy=2)


class Pad(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)
    sprint = ow.Bool()
    jump = ow.Bool()


class Heard:
    def __init__(self):
        self.hurts, self.crashes = [], []


def make_game(*kits, size_m=128, physics=None, preload_mb=9, **land):
    game = ow.Game("playground", entities=[Car, Crate, Person, Player], input=Pad, size_m=size_m)
    game.use(Terrain(sketch(size_m, **land), preload_mb=preload_mb))
    game.use(Damage(respawn_s=None))
    for kit in (*kits, physics or Physics()):
        game.use(kit)

    @game.on_event(Hurt)
    def note_hurt(world, event):
        world.resource(Heard).hurts.append((event.victim, event.by, event.cause))

    @game.on_event(Disturbance)
    def note_crash(world, event):
        if event.kind == "crash":
            world.resource(Heard).crashes.append(event)

    @game.system(ow.Phase.PRE_PHYSICS, predicted=True)
    def drive(world, dt_s):
        if len(cars := world.owned(Car)):
            cars.body.force_x += 9000 * cars.input.y * np.cos(cars.transform.heading)
            cars.body.force_y += 9000 * cars.input.y * np.sin(cars.transform.heading)
            cars.body.spin = cars.input.x

    return game


def start(*kits, **land):
    sim = ow.Simulation(make_game(*kits, **land))
    return sim, sim.world


def play(sim, at, kind=Player, **options):
    """A client, and the server's handle of what it controls."""
    client = sim.join(f"p{len(sim.world.sessions)}", **options)
    while not client.connected:
        sim.step()
    return client, sim.world.spawn(kind, at=at, controller=client.session)


def place(entity):
    return entity.transform.x, entity.transform.y, entity.transform.z


def speed(entity):
    return math.hypot(entity.body.vx, entity.body.vy, entity.body.vz)


def track(sim, entity, seconds):
    """Its place now, and after each tick."""
    places = [place(entity)]
    for _ in range(round(seconds * sim.world.tick_hz)):
        sim.step()
        places.append(place(entity))
    return np.array(places)
