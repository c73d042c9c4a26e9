"""Keep a fire alive together, on wood and pine cones from the forest."""

from collections.abc import MutableMapping

import numpy as np

import overworld as ow

SIZE_M = 40
SPEED_M_S = 5.0
REACH_M = 2.0
FUEL_S = {"cone": 4, "wood": 10}
PACK_HOLDS, CHEST_HOLDS = 5, 99
FULL_FIRE_S = 60
FINDS = 24
FIRE_AT, CHEST_AT = (20, 20), (25, 20)


class Pack(ow.Node, audience=ow.Audience.CONTROLLER):
    counts = ow.Map(ow.Int(1, CHEST_HOLDS), key=ow.Enum(*FUEL_S), max_items=len(FUEL_S))


class Badge(ow.Node):
    name = ow.Text(max_chars=32)


class Stuff(ow.Node):
    kind = ow.Enum(*FUEL_S)


class Fire(ow.Node):
    left_s = ow.Int(0, FULL_FIRE_S, default=FULL_FIRE_S // 2, clamp=True)
    burnt_s = ow.Int(0, 1_000_000)
    best_s = ow.Int(0, 1_000_000)


class Camper(ow.Entity):
    transform = ow.Transform()
    badge = Badge()
    pack = Pack()


class Chest(ow.Entity):
    transform = ow.Transform()
    pack = Pack(audience=ow.Audience.SHOWN)


class Find(ow.Entity):
    transform = ow.Transform()
    stuff = Stuff()


class Move(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)


class Put(ow.Command):
    """Burn one thing at the fire, or store the whole pack at the chest."""


class Take(ow.Command):
    """Fill the pack from the chest."""


game = ow.Game(
    "campfire", entities=[Camper, Chest, Find], input=Move, state=Fire, size_m=SIZE_M, view_m=60
)

Counts = MutableMapping[str, int]


def move_one(kind: str, source: Counts, target: Counts) -> None:
    target[kind] = target.get(kind, 0) + 1
    if source[kind] > 1:
        source[kind] -= 1
    else:
        del source[kind]


def pour(source: Counts, target: Counts, holds: int) -> None:
    while source and sum(target.values()) < holds:
        move_one(max(source, key=FUEL_S.__getitem__), source, target)


@game.on_start
def pitch_camp(world: ow.World) -> None:
    world.spawn(Chest, at=CHEST_AT)
    for _ in range(FINDS):
        regrow(world, 0)


@game.on_join
def arrive(world: ow.World, session: ow.Session) -> None:
    world.spawn(Camper, at=(20, 17), controller=session, badge={"name": session.name})


@game.system(ow.Phase.PRE_PHYSICS, predicted=True)
def walk(world: ow.World, dt_s: float) -> None:
    campers = world.owned(Camper)
    pace_m = SPEED_M_S * dt_s / np.maximum(np.hypot(campers.input.x, campers.input.y), 1)
    campers.transform.x += campers.input.x * pace_m
    campers.transform.y += campers.input.y * pace_m


@game.system(ow.Phase.POST_PHYSICS)
def pick_up(world: ow.World, dt_s: float) -> None:
    for camper, find in world.pairs(Camper, Find, within_m=1):
        counts = camper.pack.counts
        if find.alive and sum(counts.values()) < PACK_HOLDS:
            counts[find.stuff.kind] = counts.get(find.stuff.kind, 0) + 1
            world.despawn(find)


@game.system(ow.Phase.LATE)
def open_chest(world: ow.World, dt_s: float) -> None:
    for chest in world.owned(Chest):
        beside = [c.controller for c in world.within(Camper, of=chest, radius_m=REACH_M)]
        for session in world.sessions:
            (chest.pack.show_to if session in beside else chest.pack.hide_from)(session)


@game.system(ow.Phase.LATE, every_s=1)
def burn(world: ow.World, dt_s: float) -> None:
    fire = world.state
    if world.sessions:
        fire.left_s -= 1
        fire.burnt_s = fire.burnt_s + 1 if fire.left_s else 0
        fire.best_s = max(fire.best_s, fire.burnt_s)


@game.system(ow.Phase.LATE, every_s=3)
def regrow(world: ow.World, dt_s: float) -> None:
    if len(world.all(Find)) < FINDS:
        turn, distance_m = world.rng.uniform((0, 8), (2 * np.pi, SIZE_M / 2 - 1))
        at = FIRE_AT + distance_m * np.array([np.cos(turn), np.sin(turn)])
        world.spawn(Find, at=at, stuff={"kind": str(world.rng.choice(list(FUEL_S)))})


@game.on_command(Put)
def put(world: ow.World, session: ow.Session, command: Put) -> None:
    camper = session.avatar
    counts = camper.pack.counts
    if not counts:
        raise ow.CommandError("Your pack is empty.")
    if chest := world.nearest(Chest, to=camper, within_m=REACH_M):
        pour(counts, chest.pack.counts, CHEST_HOLDS)
    elif camper in world.within(Camper, of=FIRE_AT, radius_m=REACH_M):
        kind = max(counts, key=FUEL_S.__getitem__)
        move_one(kind, counts, {})
        world.state.left_s += FUEL_S[kind]
    else:
        raise ow.CommandError("Stand beside the fire or the chest.")


@game.on_command(Take)
def take(world: ow.World, session: ow.Session, command: Take) -> None:
    if (chest := world.nearest(Chest, to=session.avatar, within_m=REACH_M)) is None:
        raise ow.CommandError("Stand beside the chest.")
    pour(chest.pack.counts, session.avatar.pack.counts, PACK_HOLDS)
