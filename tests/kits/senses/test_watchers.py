import numpy as np
import pytest

import overworld as ow
from gameplay.senses.watchers import Watchers


def test_the_nearest_watcher_is_the_one_that_a_full_search_finds():
    sim, rng = ow.Simulation(ow.Game("bare")), np.random.default_rng(2)
    assert Watchers.of(sim.world).nearest([1], [1])[1].tolist() == [np.inf]
    for x, y, view_m in rng.uniform((0, 0, 5), (1000, 1000, 300), (12, 3)):
        session = sim.join().session
        session.viewpoint, session.view_m = (x, y), view_m
    sim.step()
    watchers, (x, y) = Watchers.of(sim.world), rng.uniform(0, 1000, (2, 500))
    far_m = np.hypot(x[:, None] - watchers.x, y[:, None] - watchers.y)
    which, nearest_m = watchers.nearest(x, y)
    assert which.tolist() == far_m.argmin(1).tolist()
    assert nearest_m == pytest.approx(far_m.min(1))
    assert watchers.beyond_view_m(x, y) == pytest.approx((far_m - watchers.view_m).min(1))


def test_watchers_are_where_the_sessions_say_as_avatars_and_players_come_and_go():
    class Ghost(ow.Entity):
        transform = ow.Transform()

    game = ow.Game("watched", entities=[Ghost])
    sim = ow.Simulation(game)
    world = sim.world
    for _ in range(4):
        sim.join()
    first, second, third, fourth = world.sessions
    for n, session in enumerate((first, second, third)):
        world.spawn(Ghost, at=(10 + n, 20), controller=session)
    changes = [
        lambda: setattr(fourth, "viewpoint", (5, 6)),
        lambda: world.despawn(second.avatar),
        lambda: world.spawn_many(Ghost, at=[(90, 90)] * 4),  # one of which takes the free slot
        lambda: setattr(third, "view_m", 33),
        first.kick,
        sim.join,
    ]
    for change in changes:
        change()
        for _ in range(3):
            sim.step()
            watchers = Watchers.of(world)
            found = list(
                zip(watchers.sessions, watchers.x, watchers.y, watchers.view_m, strict=True)
            )
            assert found == [
                (it, *it.viewpoint, it.view_m) for it in world.sessions if it.viewpoint
            ]
