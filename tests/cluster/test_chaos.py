"""Seeded runs with faults, on simulated shards. `scripts/bench cluster_chaos` runs 1,000."""

import pytest
from arena import game as arena

import overworld as ow
from benchmarks.cluster import ferry
from benchmarks.cluster.chaos import run_seeds
from overworld.games import herd, roam
from overworld.trials.shard_checker import ShardChecker


@pytest.mark.parametrize(
    ("game", "shards", "entities"), [(roam.game, 4, 200), (herd.game, 2, 20), (arena.game, 4, 0)]
)
def test_the_games_run_unchanged(ow_simulate, game, shards, entities):
    tunables = {"entities": entities} if entities else {}
    assert ow_simulate(game, seconds=2, players=3, shards=shards, tunables=tunables).migrations


def test_hand_offs_survive_chaos():
    totals, violations = run_seeds(range(6))
    assert violations == []
    assert totals["deaths"] >= 3
    assert totals["crossings"] >= 6


def test_the_checks_notice_an_entity_that_is_doubled_or_lost():
    sim = ow.Simulation(ferry.game, shards=2)
    checker = ShardChecker(sim)
    stores = [shard.world._engine.store for shard in sim.shards]
    home, away = sorted(stores, key=lambda store: -len(store.slot_by_id) + len(store.foreign))
    doubled, lost = [each for each in home.slot_by_id if each not in home.foreign][-2:]
    away.add(away.tables[home.get(doubled)._table.layout.index], [doubled], owned=True)
    home.set_owned(home.get(lost), False)
    checker.after_step(())
    checker.check_census()
    assert f"{doubled} is doubled" in checker.violations[0]
    assert f"{lost} is lost" in checker.violations[-1]


def test_play_resumes_within_ten_seconds_of_a_death():
    sim = ow.Simulation(ferry.game, shards=3)
    clients = [sim.join(f"p{n}", link=ow.Link(latency_ms=100)) for n in range(6)]
    sim.run(seconds=3)
    avatars = [each.me.id for each in clients]
    max(sim.shards, key=lambda shard: len(shard.world.sessions)).freeze()  # the slowest to notice
    sim.run(seconds=9.5)
    replies = [each.command(ferry.Count()) for each in clients]
    sim.run(seconds=0.5)
    assert [reply.result() for reply in replies] == [1] * 6
    assert [each.me.id for each in clients] == avatars
    assert sim.counters["shards_inherited"] == 1
