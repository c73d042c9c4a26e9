"""A game with some of everything that a save holds.

The saves of old formats are of this game, so any change to it must still load them.
"""

import shutil
from collections import Counter

import numpy as np

import overworld as ow


class Loot(ow.Item):
    kind = ow.Enum("gem", "key", "rope")
    weight_kg = ow.Float(0, 100)
    finder = ow.Ref()
    note = ow.Data(32)


class Hold(ow.Node):
    items = ow.List(Loot, max_items=8)
    counts = ow.Map(ow.Int(0, 10**6), max_items=8, key=ow.Text(8))
    label = ow.Text(16)
    extra = ow.Data()
    mood = ow.Enum("shut", "open", "broken")
    is_locked = ow.Bool()
    neighbour = ow.Ref()
    glow = ow.Float(0, 1, saved=False)


class Chest(ow.Entity):
    transform = ow.Transform()
    hold = Hold()


class Beat(ow.Node):
    steps = ow.Int(0, 10**9)
    bells = ow.Int(0, 10**9)


class Warden(ow.Entity):
    transform = ow.Transform()
    beat = Beat()
    tasks = ow.Tasks()


class Purse(ow.Node):
    gold = ow.Int(0, 10**9)


class Knight(ow.Entity):
    transform = ow.Transform()
    purse = Purse()


class Spark(ow.Entity, saved=False):
    transform = ow.Transform()


class Siege(ow.Node):
    waves = ow.Int(0, 10**9)
    present = ow.Int(0, 1000)


class Wave(ow.Event):
    size = ow.Int(1, 9)


class Rot(ow.Event):
    chest = ow.Ref()


class Bell(ow.Event):
    """Only tasks hear it, so the game does not declare it."""


class Poke(ow.Message):
    force = ow.Int(0, 9)


class Step(ow.Task):
    def update_authority(self, warden, world):
        warden.beat.steps += 1


class Listen(ow.Task, hidden=True, channel="secondary"):
    def update_authority(self, warden, world):
        warden.beat.bells += isinstance(self.woken_by, Bell)
        return ow.Sleep(event=Bell)


class Annals(ow.SavedResource):
    def __init__(self):
        self.sizes = Counter()
        self.heat = np.zeros(4)
        self.dice = np.random.default_rng(5)
        self.newest = None


class Deeds(ow.Profile):
    gold = ow.Int(0, 10**9)
    title = ow.Enum("page", "squire", "knight")


class Rules(ow.Options):
    mode = ow.Enum("calm", "fierce")


class Tuning(ow.Tunables):
    wardens = ow.Int(0, 100, default=3)


def keep_game(**rooms):
    game = ow.Game(
        "keep",
        entities=[Chest, Warden, Knight, Spark],
        tasks=[Step, Listen],
        state=Siege,
        resources=[Annals],
        profile=Deeds,
        tunables=Tuning,
        rooms=ow.Rooms(**{"options": Rules, "clients_create": True, "empty_s": 1} | rooms),
        size_m=100,
    )

    @game.on_start
    def build(world):
        world.set_timer(Wave(size=2), every_s=0.35)
        world.set_timer(Bell(), every_s=0.8)
        for _ in range(world.tunables.wardens):
            warden = world.spawn(Warden, at=world.rng.uniform(0, 100, 2))
            warden.tasks.start(ow.Wander(pause_s=0.2, radius_m=2))
            warden.tasks.start(ow.Repeat(Step()))
            warden.tasks.start(Listen())

    @game.on_event(Wave)
    def attack(world, wave):
        annals = world.resource(Annals)
        world.state.waves += 1
        annals.sizes[wave.size] += 1
        annals.heat += annals.dice.random(4)
        chest = world.spawn(Chest, at=world.rng.uniform(0, 100, 2))
        chest.hold.label, chest.hold.extra = f"n°{annals.sizes[2]}", {1: [annals.heat[0], b"\0"]}
        chest.hold.neighbour = annals.newest if annals.newest and annals.newest.alive else None
        annals.newest = chest
        world.set_timer(Rot(chest=chest), after_s=world.rng.uniform(0.5, 4))

    @game.on_event(Rot)
    def rot(world, event):
        if event.chest is not None:
            world.despawn(event.chest)

    @game.on_message(Poke)
    def poke(world, chest, message):
        chest.hold.counts["pokes"] = chest.hold.counts.get("pokes", 0) + message.force

    @game.system(ow.Phase.LATE)
    def rummage(world, dt_s):
        if chests := world.all(Chest):  # by row, so that row order shows in the state
            chest = chests[int(world.rng.integers(len(chests)))]
            if len(chest.hold.items) == 8:
                del chest.hold.items[0]
            found = Loot(kind="key", weight_kg=world.rng.random(), finder=chests[0], note=[1.5])
            chest.hold.items.append(found)
            chest.hold.mood, chest.hold.is_locked = "open", not chest.hold.is_locked
            world.send(chest, Poke(force=1))

    @game.on_join
    def enter(world, session):
        world.state.present += 1
        world.spawn(Knight, at=(50, 50), controller=session, purse={"gold": session.profile.gold})

    @game.on_leave
    def leave(world, session):
        world.state.present -= 1
        session.profile.gold = session.avatar.purse.gold

    return game


def crash_copy(path):
    """The file as a crash would leave it now."""
    copy = path.with_name(f"crashed-{path.name}")
    for suffix in ("", "-wal"):
        shutil.copy(f"{path}{suffix}", f"{copy}{suffix}")
    return copy


def described(world):
    """A world as JSON, through the public API alone."""
    annals = world.resource(Annals)
    chests = [
        [
            chest.id,
            chest.transform.x,
            chest.visibility.team,
            hold.label,
            repr(hold.extra),
            hold.mood,
        ]
        + [hold.is_locked, hold.neighbour and hold.neighbour.id, dict(hold.counts)]
        + [[item.kind, item.weight_kg, item.finder and item.finder.id] for item in hold.items]
        for chest, hold in ((chest, chest.hold) for chest in world.all(Chest))
    ]
    wardens = [
        [warden.id, warden.transform.y, warden.beat.steps, *map(repr, warden.tasks)]
        for warden in world.all(Warden)
    ]
    return {
        "room": [world.name, world.code, world.label, world.options.mode, world.time_s],
        "state": [world.state.waves, world.state.present, len(world.all(Knight))],
        "rng": [str(rng.bit_generator.state["state"]) for rng in (world.rng, annals.dice)],
        "annals": [annals.sizes[2], annals.heat.tolist(), annals.newest.id],
        "chests": chests,
        "wardens": wardens,
    }
