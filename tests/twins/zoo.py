"""A game with every kind of field, audience and rate, and no systems."""

import enum

import overworld as ow

SIZE_M = 100


class Mood(enum.Enum):
    CALM = "c"
    ANGRY = "a"
    ASLEEP = "z"


class Stats(ow.Node):
    health = ow.Int(0, 100, default=100)
    score = ow.Int(-(2**51), 2**51)
    speed = ow.Float(-5, 5, step=0.01, default=0.123)
    fuel = ow.Float(0, 1, clamp=True)
    aim = ow.Angle(bits=8, default=7.0)
    armed = ow.Bool(default=True)
    mood = ow.Enum(Mood)
    gait = ow.Enum("idle", "walk", "run", default="walk")


class Notes(ow.Node):
    title = ow.Text(max_chars=200, default="untitled")
    items = ow.Data(default=[1, 2])
    friend = ow.Ref()


class Pouch(ow.Node):
    coins = ow.Int(0, 10**6, default=3)
    diary = ow.Text(default="dear diary")
    target = ow.Ref()


class Gear(ow.Node):
    level = ow.Int(0, 9)
    pouch = Pouch(audience=ow.Audience.CONTROLLER)


class Animal(ow.Entity):
    transform = ow.Transform()
    stats = Stats()
    notes = Notes()
    gear = Gear()
    gossip = Pouch(rate_hz=5)
    brain = Pouch(audience=ow.Audience.SERVER)
    plans = Pouch(audience=ow.Audience.NEXT_AUTHORITY)


class Bird(ow.Entity, priority=4):
    transform = ow.Transform(step_m=0.1, rate_hz=10)


class Rock(ow.Entity, priority=0.5):
    transform = ow.Transform()
    gear = Gear()


class Board(ow.Entity):
    notes = Notes()


class Seen(ow.Event):
    who = ow.Ref()


class Pad(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    aim = ow.Angle(bits=8)
    fire = ow.Bool()
    gear = ow.Int(-1, 5, default=1)
    stance = ow.Enum("stand", "crouch")


TYPES = [Animal, Bird, Board, Rock]


def make_game(**options):
    options = {"size_m": SIZE_M, "view_m": 30, "leave_ratio": 1.25, **options}
    return ow.Game("zoo", entities=TYPES, events=[Seen], input=Pad, **options)


def join(sim, name="ann", *, at=(50, 50), schema_only=False):
    """A client, and its avatar on the server."""
    client = sim.join(name, schema_only=schema_only)
    return client, sim.world.spawn(Animal, at=at, controller=client.session)
