"""A small game in which everything crosses borders often, and everything can be counted."""

from dataclasses import dataclass

import numpy as np

import overworld as ow

SIZE_M = 80
FERRIES = 4


class Log(ow.Node):
    inputs = ow.Int(0, 10**9)
    commands = ow.Int(0, 10**9)
    hails = ow.Int(0, 10**9)


class Course(ow.Node, audience=ow.Audience.SERVER):
    x_m_s = ow.Float(-20, 20)
    y_m_s = ow.Float(-20, 20)


class Player(ow.Entity):
    transform = ow.Transform()
    log = Log()


class Ferry(ow.Entity):
    transform = ow.Transform()
    course = Course()
    log = Log()


class Crate(ow.Entity):
    transform = ow.Transform()


class Move(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)
    tally = ow.Int(0, 1000)


class Tide(ow.Node):
    turns = ow.Int(0, 10**9)


class Hail(ow.Message):
    pass


class Bell(ow.Event):
    ring = ow.Int(0, 10**15)


class Count(ow.Command):
    pass


@dataclass
class Tally(ow.SavedResource):
    hails: int = 0


class Tunables(ow.Tunables):
    fare = ow.Int(0, 100, default=1)


game = ow.Game(
    "ferry",
    entities=[Player, Ferry, Crate],
    events=[Bell],
    input=Move,
    state=Tide,
    tunables=Tunables,
    resources=[Tally],
    size_m=SIZE_M,
    view_m=20,
    tick_hz=10,
    rewind_s=0,
)


@game.on_start
def launch(world: ow.World) -> None:
    for _ in range(FERRIES):
        x_m_s, y_m_s = world.rng.choice([-1, 1], 2) * world.rng.uniform(8, 16, 2)
        at = world.rng.uniform(0, SIZE_M, 2)
        world.spawn(Ferry, at=at, course={"x_m_s": x_m_s, "y_m_s": y_m_s})


@game.on_join
def embark(world: ow.World, session: ow.Session) -> None:
    world.spawn(Player, at=world.rng.uniform(30, 50, 2), controller=session)


@game.system(ow.Phase.PRE_PHYSICS, predicted=True)
def walk(world: ow.World, dt_s: float) -> None:
    if players := world.owned(Player):
        at, pad = players.transform, players.input
        at.x, at.y = np.clip([at.x + 15 * dt_s * pad.x, at.y + 15 * dt_s * pad.y], 20, 60)
        players.log.inputs += pad.tally


@game.system(ow.Phase.PHYSICS)
def sail(world: ow.World, dt_s: float) -> None:
    if ferries := world.owned(Ferry):
        at, course = ferries.transform, ferries.course
        for metres, m_s in ((at.x, course.x_m_s), (at.y, course.y_m_s)):
            metres += m_s * dt_s
            m_s[(metres < 0) | (metres > SIZE_M)] *= -1


@game.system(ow.Phase.LATE, every_s=0.5)
def trade(world: ow.World, dt_s: float) -> None:
    """Each ferry in sight is hailed, and one swaps its crate for a new one."""
    for ferry in world.all(Ferry):
        world.send(ferry, Hail())
        world.resource(Tally).hails += 1
    if ferries := world.owned(Ferry):
        ferry = ferries[int(world.rng.integers(len(ferries)))]
        for crate in world.attached(ferry):
            world.despawn(crate)
        world.attach(world.spawn(Crate, at=ferry), to=ferry)
    if world.is_lead:
        world.state.turns += 1


@game.on_message(Hail)
def answer(world: ow.World, ferry: Ferry, hail: Hail) -> None:
    ferry.log.hails += 1


@game.on_command(Count)
def count(world: ow.World, session: ow.Session, command: Count) -> int:
    session.avatar.log.commands += 1
    return int(session.avatar.log.commands)


@game.invariant
def each_hail_is_answered_once(world: ow.World) -> bool:
    ferries = world.all(Ferry)
    return len(ferries) == FERRIES and ferries.log.hails.sum() == world.resource(Tally).hails
