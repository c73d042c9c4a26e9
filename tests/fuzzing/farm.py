"""A small game with one of everything that a parser reads. The kept cases are of this game."""

import numpy as np

import overworld as ow


class Tool(ow.Item):
    maker = ow.Ref()
    note = ow.Data(16)
    weight_kg = ow.Float(0, 9, step=0.5)


class Kit(ow.Node):
    debts = ow.Map(ow.Enum("egg", "hay"), max_items=4, key=ow.Text(4), default={"a": "hay"})
    friend = ow.Ref()
    is_tame = ow.Bool()
    mood = ow.Enum("calm", "cross")
    name = ow.Text(8)
    notes = ow.Data(64)
    tools = ow.List(Tool, max_items=4)


class Purse(ow.Node):
    coins = ow.Int(0, 1000)


class Farmer(ow.Entity):
    transform = ow.Transform()
    kit = Kit()
    purse = Purse(audience=ow.Audience.CONTROLLER)


class Goat(ow.Entity, migration=ow.Migration.PINNED):
    transform = ow.Transform(max_speed_m_s=10)
    kit = Kit()
    tasks = ow.Tasks()


class Pad(ow.Input):
    aim = ow.Angle(bits=8)
    fire = ow.Bool()
    gear = ow.Int(-1, 5, default=1)
    stance = ow.Enum("stand", "crouch")
    x = ow.Float(-1, 1, step=0.01)


class Bleat(ow.Event):
    who = ow.Ref()
    what = ow.Text(8)


class Pat(ow.Message):
    force = ow.Int(0, 9)


class Order(ow.Command):
    about = ow.Ref()
    count = ow.Int(0, 9)
    extra = ow.Data(64)
    mood = ow.Enum("calm", "cross")
    share = ow.Float(0, 1)
    word = ow.Text(8)


class Graze(ow.Task, portable=True):
    bites = ow.Int(0, 1000)
    near = ow.Ref()

    def update_authority(self, goat, world):
        return ow.Sleep(seconds=0.1, event=Pat)


class Scheme(Graze, hidden=True, channel="secondary"):
    pass


class Almanac(ow.SavedResource):
    def __init__(self):
        self.rain, self.dice, self.fields = np.ones(2), np.random.default_rng(1), {(1, 2), 2**70}


class Deeds(ow.Profile):
    gold = ow.Int(0, 99)


class Knobs(ow.Tunables):
    speed_m_s = ow.Float(0, 9, default=4)


class Rules(ow.Options):
    mode = ow.Enum("calm", "fierce")


game = ow.Game(
    "farm",
    entities=[Farmer, Goat],
    events=[Bleat],
    input=Pad,
    tasks=[Graze, Scheme],
    state=Purse,
    resources=[Almanac],
    profile=Deeds,
    tunables=Knobs,
    rooms=ow.Rooms(options=Rules),
    size_m=100,
)
game.on_message(Pat, portable=True)(lambda world, goat, pat: None)
game.on_event(Bleat)(lambda world, bleat: None)
game.on_command(Order)(lambda world, session, order: order.extra)


@game.on_join
def enter(world, session):
    world.spawn(Farmer, at=(50, 50), controller=session, purse={"coins": session.profile.gold})


@game.system(ow.Phase.PRE_PHYSICS, predicted=True)
def walk(world, dt_s):
    farmers = world.owned(Farmer)
    farmers.transform.x += farmers.input.x * world.tunables.speed_m_s * dt_s


def stock(world):
    """Spawn a goat that has something in every field."""
    (farmer, *_) = world.all(Farmer)
    kit = {"name": "é", "notes": {1: [b"\0", 1.5]}, "friend": farmer, "debts": {"b": "egg"}}
    goat = world.spawn(Goat, at=(52, 50), kit=kit | {"tools": [Tool(maker=farmer, note=[1])]})
    goat.tasks.start(ow.Sequence(Graze(near=farmer), ow.Wait(1)), priority=3)
    goat.tasks.start(ow.Wander(), channel="physical")
    goat.tasks.start(Scheme())
    return goat


def stir(world, goat):
    """Change one of each kind of field."""
    farmer, count = world.all(Farmer)[0], world.tick % 4
    farmer.kit.tools = [Tool(maker=goat, weight_kg=n) for n in range(count)]
    farmer.kit.debts["abcd"[count]], farmer.kit.name = "egg", "x" * count
    farmer.kit.friend, farmer.kit.mood = goat, ["calm", "cross"][count % 2]
    farmer.purse.coins = world.state.coins = count
    world.emit(Bleat(who=goat, what="baa"), near=farmer)
    world.send(goat, Pat(force=count))
