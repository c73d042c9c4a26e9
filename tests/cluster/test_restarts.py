"""What outlasts a shard, and what outlasts them all."""

import pytest

import overworld as ow
from overworld.cluster.charter import ClusterError


class Gong(ow.Event):
    pass


class Ask(ow.Command):
    pass


class Tunables(ow.Tunables):
    toll = ow.Int(0, 100)


def version(*fields):
    """The same game, with these fields in its one node."""
    node = type("Marks", (ow.Node,), {name: ow.Int(0, 100, default=3) for name in fields})
    stone = type("Stone", (ow.Entity,), {"transform": ow.Transform(), "marks": node()})
    game = ow.Game("stones", entities=[stone], tunables=Tunables, size_m=80, view_m=8, tick_hz=10)
    game.calls = []

    @game.on_start
    def lay(world):
        game.calls.append("start")
        world.spawn_many(stone, at=[(5, 5), (75, 75)], marks={"runes": 9})

    game.on_join(lambda world, session: world.spawn(stone, at=(5, 5), controller=session))
    game.on_stop(lambda world: game.calls.append("stop"))
    game.on_load(lambda world: game.calls.append("load"))
    game.on_event(Gong)(lambda world, event: game.calls.append("gong"))
    game.on_command(Ask)(lambda world, session, command: session.data.get("word"))
    return game


def start_a_shard_of(sim, game, **tunables):
    other = ow.Simulation(game, tunables=tunables)
    game.calls.clear()
    other._now, sim._new_host = sim._now, other._new_host
    return sim.add_shard()


def test_a_stopped_cluster_goes_on_with_its_tunables_in_a_changed_game():
    old, new = version("runes"), version("runes", "moss")
    sim = ow.Simulation(old, shards=2)
    sim.tune({"toll": 7})
    sim.run(seconds=1)
    sim.stop()
    start_a_shard_of(sim, new, toll=1)
    sim.run(seconds=5)
    marks = sim.world.owned("Stone").marks
    assert (marks.runes.tolist(), marks.moss.tolist()) == ([9, 9], [3, 3])
    assert (old.calls, set(new.calls), sim.world.tunables.toll) == (["start"], {"load"}, 7)


def test_a_shard_with_other_declarations_cannot_join_one_that_runs():
    sim = ow.Simulation(version("runes"), shards=1)
    start_a_shard_of(sim, version("runes", "moss"))
    with pytest.raises(ClusterError, match="Stop every shard"):
        sim.run(seconds=2)
    sim.run(seconds=5)
    assert len(sim.world.owned("Stone")) == 2


def test_a_shard_of_another_game_is_told_so_and_leaves_nothing_to_inherit():
    sim, other = ow.Simulation(version("runes"), shards=1), ow.Game("other")
    other.calls = []
    start_a_shard_of(sim, other)
    with pytest.raises(ClusterError, match="not 'other'; give each game its own --name"):
        sim.run(seconds=2)
    sim.run(seconds=5)
    assert "shards_inherited" not in sim.counters


def test_a_shard_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("overworld.cluster.leases.members.MAX_SHARDS", 2)
    sim = ow.Simulation(version("runes"), shards=2)
    last = sim.add_shard()
    with pytest.raises(ClusterError, match="at most 2 shards"):
        sim.run(seconds=2)
    assert (last.is_running, len(sim.shards)) == (False, 2)


def test_a_drained_shard_leaves_its_timers_and_its_sessions_data():
    game = version("runes")
    sim = ow.Simulation(game, shards=2)
    ann = sim.join("ann")
    sim.run(seconds=1)
    (home,) = [shard for shard in sim.shards if shard.world.sessions]
    ann.session.data["word"] = "kept"
    home.world.set_timer(Gong(), after_s=6)
    home.drain()
    sim.run(seconds=5)
    assert (home.is_running, game.calls) == (False, ["start"])
    reply = ann.command(Ask())
    sim.run(seconds=2)
    assert (reply.result(), game.calls) == ("kept", ["start", "gong"])


def test_a_command_that_waits_at_a_death_fails_and_the_mirror_is_new():
    sim = ow.Simulation(version("runes"), shards=2)
    ann = sim.join("ann")
    sim.run(seconds=2)
    mirror, reply = ann.world, ann.command(Ask())
    next(shard for shard in sim.shards if shard.world.sessions).kill()
    sim.run(seconds=8)
    with pytest.raises(ow.CommandError) as failure:
        reply.result()
    assert (failure.value.code, ann.world is mirror, ann.connected) == ("moved", False, True)
