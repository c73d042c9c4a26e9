"""A game for prediction, interpolation and rewind: runners that players steer, and a target."""

import numpy as np

import overworld as ow

SPEED_M_S = 5.0
START = (100.0, 100.0)


class Legs(ow.Node, audience=ow.Audience.CONTROLLER):
    speed = ow.Float(0, 50, step=0.5)
    strides = ow.Int(0, 1_000_000)
    gait = ow.Text()


class Vitals(ow.Node):
    health = ow.Int(0, 100, default=100)


class Secret(ow.Node, audience=ow.Audience.SERVER):
    luck = ow.Int(0, 1000)


class Runner(ow.Entity):
    transform = ow.Transform()
    legs = Legs()
    vitals = Vitals()
    secret = Secret()


class Target(ow.Entity):
    transform = ow.Transform()
    vitals = Vitals()


class Blimp(ow.Entity):
    transform = ow.Transform(rate_hz=4)


class Pad(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)
    aim_x = ow.Float(0, 400, step=0.01)
    aim_y = ow.Float(0, 400, step=0.01)
    fire = ow.Bool()


class Tuning(ow.Tunables):
    top_m_s = ow.Float(0, 50, default=SPEED_M_S)


class Stepped(ow.Event):
    pass


def runner_game(*, runner=Runner, **options):
    """Runners gather speed, so a prediction from rounded values would drift."""
    game = ow.Game(
        "runners",
        entities=[runner, Target, Blimp],
        events=[Stepped],
        input=Pad,
        tunables=Tuning,
        size_m=400,
        **options,
    )

    @game.on_join
    def enter(world, session):
        world.spawn(runner, at=START, controller=session)

    @game.system(ow.Phase.PRE_PHYSICS, predicted=True)
    def run(world, dt_s):
        runners = world.owned(runner)
        pad, legs = runners.input, runners.legs
        push = np.hypot(pad.x, pad.y)
        legs.speed += (push * world.tunables.top_m_s - legs.speed) * 0.37
        legs.strides += push > 0
        runners.transform.x += pad.x * legs.speed * dt_s
        runners.transform.y += pad.y * legs.speed * dt_s
        runners.transform.heading += pad.x * 0.31

    return game


def circling(game, entity_type=Target, centre=(120, 100), radius_m=8):
    """One entity that goes round at SPEED_M_S."""

    def place(time_s):
        turned = time_s * SPEED_M_S / radius_m
        return centre[0] + radius_m * np.cos(turned), centre[1] + radius_m * np.sin(turned)

    game.on_start(lambda world: world.spawn(entity_type, at=place(0)))

    @game.system(ow.Phase.PHYSICS)
    def circle(world, dt_s):
        moved = world.owned(entity_type).transform
        moved.x, moved.y = place(world.time_s)

    return game


def frames(sim, client, entity, seconds, per_tick=3):
    """Where a client draws an entity, several times a tick."""
    poses, now_s = [], client._now_s
    for _ in range(round(seconds * sim.world.tick_hz)):
        sim.step()
        for frame in range(per_tick):
            client._now_s = lambda frame=frame: now_s() + frame / per_tick / sim.world.tick_hz
            poses.append(client.drawn(entity))
        client._now_s = now_s
    return np.array(poses)


def speeds(poses, per_s=60):
    return np.hypot(*np.diff(poses[:, :2], axis=0).T) * per_s
