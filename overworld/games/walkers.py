"""The players of `roam` and `crowd`."""

import numpy as np

import overworld as ow

SPEED_M_S = 5.0


class Badge(ow.Node):
    name = ow.Text(max_chars=32)


class Player(
    ow.Entity, look=ow.Look(shape="arrow", color="#5cc8ff", size_m=2.2, label="badge.name")
):
    transform = ow.Transform()
    badge = Badge()


class Move(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)


class Walkers(ow.Kit):
    """Players start anywhere and walk at 5 m/s. One that walks off an edge comes in at the other,
    so they stay evenly spread and never stop.
    """

    can_split = True

    def install(self, game: ow.Game) -> None:
        game.declare(entities=[Player])
        game.on_join(enter)
        game.system(ow.Phase.PRE_PHYSICS, predicted=True)(walk)


def enter(world: ow.World, session: ow.Session) -> None:
    at = world.rng.uniform(0, world.size_m)
    world.spawn(Player, at=at, controller=session, badge={"name": session.name})


def walk(world: ow.World, dt_s: float) -> None:
    players = world.owned(Player)
    move, transform, (width_m, depth_m) = players.input, players.transform, world.size_m
    x, y = move.x, move.y
    length = np.hypot(x, y)
    stride_m = SPEED_M_S * dt_s / np.maximum(length, 1)
    transform.x = (transform.x + x * stride_m) % width_m
    transform.y = (transform.y + y * stride_m) % depth_m
    transform.heading = np.where(length > 0, np.arctan2(y, x), transform.heading)
