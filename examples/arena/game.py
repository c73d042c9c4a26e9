"""An arena shooter: overworld serve examples/arena/game.py

Moving and reloading are predicted, and a shot is judged in the world as its shooter saw it. One
fighter changes another only with `world.send`, so the two need not have the same authority.
"""

import math
from pathlib import Path

import numpy as np

import overworld as ow

# web/movement.js has these too.
SIZE_M = 40
SPEED_M_S = 7.0
FIGHTER_RADIUS_M = 0.6
PILLAR_RADIUS_M = 1.6
COOLDOWN_TICKS = 7
RANGE_M = 30.0
PILLARS = [(20, 20), (10, 10), (30, 10), (10, 30), (30, 30), (20, 7), (20, 33), (7, 20), (33, 20)]

DAMAGE = 25
RESPAWN_S = 2.0


class Badge(ow.Node):
    name = ow.Text(max_chars=32)
    score = ow.Int(0, 1_000_000, clamp=True)


class Vitals(ow.Node):
    health = ow.Int(0, 100, default=100, clamp=True)


class Waiting(ow.Node, audience=ow.Audience.CONTROLLER):
    respawn_s = ow.Float(0, RESPAWN_S, step=0.05, clamp=True)


class Gun(ow.Node, audience=ow.Audience.CONTROLLER):
    cooldown_ticks = ow.Int(0, COOLDOWN_TICKS, clamp=True)


class Fighter(
    ow.Entity,
    look=ow.Look(
        shape="arrow",
        size_m=2 * FIGHTER_RADIUS_M,
        label="badge.name",
        color_by="badge.name",
        bar="vitals.health",
    ),
):
    transform = ow.Transform(teleport_m_s=3 * SPEED_M_S)  # so that a respawn is drawn as a jump
    badge = Badge()
    vitals = Vitals()
    waiting = Waiting()
    gun = Gun()


class Pillar(
    ow.Entity,
    look=ow.Look(shape="circle", color="slategray", size_m=2 * PILLAR_RADIUS_M),
):
    transform = ow.Transform()


class Pad(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)
    aim = ow.Angle()
    fire = ow.Bool()


class Shot(ow.Event):
    by = ow.Ref()
    victim = ow.Ref()
    aim = ow.Angle()
    length_m = ow.Float(0, RANGE_M, step=0.05)


class Hit(ow.Message):
    by = ow.Ref()


class Scored(ow.Message):
    pass


game = ow.Game(
    "arena",
    entities=[Fighter, Pillar],
    events=[Shot],
    input=Pad,
    size_m=SIZE_M,
    view_m=1.5 * SIZE_M,
    web=Path(__file__).parent / "web",
)


@game.on_start
def build(world: ow.World) -> None:
    world.spawn_many(Pillar, at=PILLARS)


@game.on_join
def enter(world: ow.World, session: ow.Session) -> None:
    world.spawn(Fighter, at=safe_place(world), controller=session, badge={"name": session.name})


def safe_place(world: ow.World) -> np.ndarray:
    """The one of a few places by the wall that is farthest from every fighter."""
    places = world.rng.uniform(2, SIZE_M - 2, (8, 2))
    places[range(8), world.rng.integers(2, size=8)] = world.rng.choice([2, SIZE_M - 2], 8)
    others = world.all(Fighter).transform
    apart_m = np.hypot(places[:, :1] - others.x, places[:, 1:] - others.y)
    return places[apart_m.min(axis=1, initial=math.inf).argmax()]


@game.system(ow.Phase.PRE_PHYSICS, predicted=True)
def move(world: ow.World, dt_s: float) -> None:
    fighters = world.owned(Fighter)
    pad, at = fighters.input, fighters.transform
    stride_m = (fighters.vitals.health > 0) * SPEED_M_S * dt_s
    stride_m /= np.maximum(np.hypot(pad.x, pad.y), 1)
    x, y = at.x + pad.x * stride_m, at.y + pad.y * stride_m
    for pillar_x, pillar_y in PILLARS:
        apart_m = np.maximum(np.hypot(x - pillar_x, y - pillar_y), 1e-6)
        push = np.maximum((PILLAR_RADIUS_M + FIGHTER_RADIUS_M) / apart_m - 1, 0)
        x, y = x + (x - pillar_x) * push, y + (y - pillar_y) * push
    at.x, at.y = np.clip([x, y], FIGHTER_RADIUS_M, SIZE_M - FIGHTER_RADIUS_M)
    at.heading = pad.aim


@game.system(ow.Phase.POST_PHYSICS, predicted=True)
def shoot(world: ow.World, dt_s: float) -> None:
    fighters = world.owned(Fighter)
    cooldown_ticks = np.maximum(fighters.gun.cooldown_ticks - 1, 0)
    fires = fighters.input.fire & (cooldown_ticks == 0) & (fighters.vitals.health > 0)
    fighters.gun.cooldown_ticks = np.where(fires, COOLDOWN_TICKS, cooldown_ticks)
    if world.is_server:
        for shooter in fighters[fires]:
            judge(world, shooter)


def judge(world: ow.World, shooter: Fighter) -> None:
    with world.rewind(shooter.controller):
        seen = world.all(Fighter)
        targets = seen[(seen.vitals.health > 0) & (seen.ids != shooter.id)]
        reach_m = along_ray_m(shooter, targets, FIGHTER_RADIUS_M)
        length_m = along_ray_m(shooter, world.all(Pillar), PILLAR_RADIUS_M).min(initial=RANGE_M)
    victim = None
    if reach_m.min(initial=math.inf) < length_m:
        victim, length_m = targets[int(reach_m.argmin())], reach_m.min()
        world.send(victim, Hit(by=shooter))
    shot = Shot(by=shooter, victim=victim, aim=shooter.input.aim, length_m=length_m)
    world.emit(shot, near=shooter)


def along_ray_m(shooter: Fighter, circles: ow.Selection, radius_m: float) -> np.ndarray:
    """How far the shot goes before it meets each circle, or infinity where it misses."""
    cos, sin = math.cos(shooter.input.aim), math.sin(shooter.input.aim)
    dx, dy = circles.transform.x - shooter.transform.x, circles.transform.y - shooter.transform.y
    ahead_m, aside_m = dx * cos + dy * sin, dy * cos - dx * sin
    entry_m = ahead_m - np.sqrt(np.maximum(radius_m**2 - aside_m**2, 0))
    return np.where((ahead_m > 0) & (abs(aside_m) <= radius_m), np.maximum(entry_m, 0), math.inf)


@game.on_message(Hit)
def take_hit(world: ow.World, victim: Fighter, hit: Hit) -> None:
    if victim.vitals.health == 0:  # another shot got here first
        return
    victim.vitals.health -= DAMAGE
    if victim.vitals.health == 0:
        victim.waiting.respawn_s = RESPAWN_S
        if hit.by is not None:
            world.send(hit.by, Scored())


@game.on_message(Scored)
def score(world: ow.World, shooter: Fighter, scored: Scored) -> None:
    shooter.badge.score += 1


@game.system(ow.Phase.LATE)
def respawn(world: ow.World, dt_s: float) -> None:
    fighters = world.owned(Fighter)
    fighters.waiting.respawn_s = np.maximum(fighters.waiting.respawn_s - dt_s, 0)
    for fighter in fighters[(fighters.vitals.health == 0) & (fighters.waiting.respawn_s == 0)]:
        fighter.transform.x, fighter.transform.y = safe_place(world)
        fighter.vitals.health = 100


@game.metric
def knockouts(world: ow.World) -> int:
    return int(world.all(Fighter).badge.score.sum())
