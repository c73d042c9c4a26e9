"""The creatures of `roam` and `crowd`."""

import math

import numpy as np

import overworld as ow

TURNS_PER_S = 0.25
CHANGING_PER_TICK = 0.01


class Vitals(ow.Node):
    health = ow.Int(0, 255, default=255)
    activity = ow.Int(0, 255)


class Velocity(ow.Node, audience=ow.Audience.SERVER):
    x_m_s = ow.Float(-10, 10)
    y_m_s = ow.Float(-10, 10)


class Creature(ow.Entity, look=ow.Look(color="#5fd39a", size_m=1.4, bar="vitals.health")):
    transform = ow.Transform()
    vitals = Vitals()
    velocity = Velocity()


class Creatures(ow.Kit):
    """As many creatures as the tunable `entities` says, placed uniformly. Half of them move at
    1.5 to 5 m/s and turn now and then. In each tick, 1% change their health or their activity.
    """

    can_split = True

    def __init__(self, creature: type[Creature] = Creature) -> None:
        self.creature = creature

    def install(self, game: ow.Game) -> None:
        game.declare(entities=[self.creature])
        game.on_start(self.populate)
        game.system(ow.Phase.DECIDE)(self.turn)
        game.system(ow.Phase.PHYSICS)(self.move)
        game.system(ow.Phase.LATE)(self.live)

    def populate(self, world: ow.World) -> None:
        count, rng = world.tunables.entities, world.rng
        heading = rng.uniform(-math.pi, math.pi, count)
        speed_m_s = rng.uniform(1.5, 5, count) * (rng.permutation(count) < count / 2)
        world.spawn_many(
            self.creature,
            at=rng.uniform(0, world.size_m, (count, 2)),
            transform={"heading": heading},
            vitals={"health": rng.integers(0, 256, count), "activity": rng.integers(0, 256, count)},
            velocity={"x_m_s": speed_m_s * np.cos(heading), "y_m_s": speed_m_s * np.sin(heading)},
        )

    def turn(self, world: ow.World, dt_s: float) -> None:
        creatures = world.owned(self.creature)
        if not len(turning := some_of(world, len(creatures), TURNS_PER_S * dt_s)):
            return
        x_m_s, y_m_s = creatures.velocity.x_m_s, creatures.velocity.y_m_s
        speed_m_s = np.hypot(x_m_s[turning], y_m_s[turning])
        turning, speed_m_s = turning[speed_m_s > 0], speed_m_s[speed_m_s > 0]
        heading = world.rng.uniform(-math.pi, math.pi, len(turning))
        creatures.transform.heading[turning] = heading
        x_m_s[turning], y_m_s[turning] = speed_m_s * np.cos(heading), speed_m_s * np.sin(heading)

    def move(self, world: ow.World, dt_s: float) -> None:
        creatures = world.owned(self.creature)
        transform, velocity = creatures.transform, creatures.velocity
        x_m_s, y_m_s = velocity.x_m_s, velocity.y_m_s
        for metres, m_s, size_m in zip(
            (transform.x, transform.y), (x_m_s, y_m_s), world.size_m, strict=True
        ):
            metres += m_s * dt_s
            if len(outside := ((metres < 0) | (metres > size_m)).nonzero()[0]):
                m_s[outside] *= -1
                transform.heading[outside] = np.arctan2(y_m_s[outside], x_m_s[outside])

    def live(self, world: ow.World, dt_s: float) -> None:
        creatures = world.owned(self.creature)
        if not len(changing := some_of(world, len(creatures), CHANGING_PER_TICK)):
            return
        vitals, (which, how_far) = creatures.vitals, world.rng.random((2, len(changing)))
        is_health, steps = which < 0.5, 1 + (255 * how_far).astype(np.int64)
        for column, is_picked in (vitals.health, is_health), (vitals.activity, ~is_health):
            rows = changing[is_picked]
            column[rows] = (column[rows] + steps[is_picked]) % 256


def some_of(world: ow.World, count: int, share: float) -> np.ndarray:
    return (world.rng.random(count, np.float32) < share).nonzero()[0]
