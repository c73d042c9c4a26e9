"""The JavaScript client draws what the Python client draws, given the same stream."""

import math
import random

import numpy as np
import pytest
from web.replaying import replay

import overworld as ow
from client_sdk.uplink import Uplink


class Runner(ow.Entity):
    transform = ow.Transform()


class Plodder(ow.Entity):
    transform = ow.Transform(rate_hz=5)


def stir(world, chance):
    """Each entity circles, and now and then rests, jumps, or is replaced."""
    for entity in [*world.all(Runner), *world.all(Plodder)]:
        at = entity.transform
        if (world.tick // 15 + entity.id) % 4:
            at.heading += 0.3
            at.x, at.y = at.x + 0.2 * math.cos(at.heading), at.y + 0.2 * math.sin(at.heading)
        if (roll := chance.random()) < 0.005:
            at.x = chance.uniform(10, 90)
        elif roll < 0.01:
            world.despawn(entity)
            world.spawn(type(entity), at=(50, 50))


@pytest.mark.parametrize(
    ("link", "options"),
    [
        ({}, {}),
        ({"latency_ms": 100, "jitter_ms": 60}, {"rate_tiers": {20: 4}, "tick_hz": 60}),
        ({"latency_ms": 50, "stalls_per_s": 0.7, "stall_ms": 300}, {"budget_bytes_per_s": 700}),
    ],
    ids=["clean", "jitter and tiers", "stalls and a tight budget"],
)
def test_both_clients_draw_the_same_poses(link, options, monkeypatch):
    game = ow.Game("track", entities=[Runner, Plodder], size_m=100, view_m=200, **options)
    sim, chance, acts, frames = ow.Simulation(game, seed=1), random.Random(1), [["link"]], []
    on_message, ahead_s = Uplink.on_message, 0

    def now_s():
        return sim._now() + ahead_s

    def record(uplink, message):
        on_message(uplink, message)
        if message[0] != 18:
            acts.append(["receive", 1000 * now_s(), bytes(message)])
        if message[0] == 17 and not frames:
            draw()  # the Python client keeps poses from its first frame on

    def draw():
        acts.append(["frame", 1000 * now_s()])
        frames.append({})
        for seen in (ann.world.all(Runner), ann.world.all(Plodder)):
            poses = zip(*ann.drawn(seen), strict=True)
            frames[-1].update(zip((entity.id for entity in seen), poses, strict=True))

    monkeypatch.setattr(Uplink, "on_message", record)
    ann = sim.join(link=ow.Link(**link))
    monkeypatch.setattr(ann, "_now_s", now_s)
    sim.world.spawn_many(Runner, at=sim.world.rng.uniform(20, 80, (8, 2)))
    sim.world.spawn_many(Plodder, at=sim.world.rng.uniform(20, 80, (3, 2)))
    for _ in range(240):
        stir(sim.world, chance)
        sim.step()
        for session in sim.world.sessions:
            session.viewpoint = (50, 50)
        if frames:
            ahead_s = 0.4 / game.tick_hz
            draw()
            ahead_s = 0

    theirs = replay(acts)["frames"]

    assert [set(frame) for frame in theirs] == [set(frame) for frame in frames]
    errors = np.array(
        [np.subtract(js[n], py[n]) for js, py in zip(theirs, frames, strict=True) for n in py]
    )
    errors[:, 3] = np.sin(errors[:, 3] / 2)
    assert len(errors) > 2000
    assert np.abs(errors).max() < 1e-6
