import math

import pytest

import overworld as ow
from arena.bot import bot
from arena.game import COOLDOWN_TICKS, RESPAWN_S, game


def duel(ann_at, bob_at):
    """Ann is on a bad link. `bob.session.avatar` is the server's Bob."""
    sim = ow.Simulation(game, seed=1)
    ann = sim.join("ann", predict=True, link=ow.Link(latency_ms=100, jitter_ms=30))
    bob = sim.join("bob")
    sim.run(seconds=1)
    for client, place in (ann, ann_at), (bob, bob_at):
        client.session.avatar.transform.x, client.session.avatar.transform.y = place
    sim.run(seconds=1)
    return sim, ann, bob


def hits_on_a_runner(locate):
    """Whether each of Ann's shots hit, while Bob runs to and fro 10 m from her."""
    sim, ann, bob = duel((15, 14), (25, 14))
    ann.drawn("Fighter")
    sim.run(seconds=1)
    for tick in range(240):
        bob.set_input(y=1 if (tick + 10) // 20 % 2 else -1)
        bob.session.avatar.vitals.health = 100
        ann.drawn("Fighter")  # as each frame of a screen would
        target, me = locate(ann, bob), ann.me.transform
        ann.set_input(aim=math.atan2(target.y - me.y, target.x - me.x), fire=True)
        sim.step()
    return [shot.victim is not None for shot in ann.take_events()]


def test_shots_at_a_runner_as_drawn_all_hit():
    hits = hits_on_a_runner(lambda ann, bob: ann.drawn(ann.world.get(bob.me.id)))
    assert len(hits) > 30
    assert all(hits)


def test_shots_at_where_the_runner_is_on_the_server_mostly_miss():
    hits = hits_on_a_runner(lambda ann, bob: bob.session.avatar.transform)
    assert sum(hits) < len(hits) / 2


def test_a_pillar_stops_a_shot():
    sim, ann, bob = duel((15, 20), (25, 20))
    ann.set_input(aim=0, fire=True)
    sim.run(seconds=1)
    shot = bob.take_events()[0]
    assert (shot.victim, shot.length_m) == (None, pytest.approx(3.4))
    assert bob.me.vitals.health == 100


def test_four_hits_score_and_the_loser_comes_back():
    sim, ann, bob = duel((2, 2), (12, 2))
    ann.set_input(aim=0, fire=True)
    sim.run(seconds=2)
    ann.set_input(fire=False)
    assert (bob.me.vitals.health, ann.me.badge.score) == (0, 1)

    bob.set_input(x=1, aim=math.pi, fire=True)
    sim.run(seconds=0.5)
    assert (bob.me.transform.x, ann.me.vitals.health) == (pytest.approx(12), 100)

    bob.set_input(x=0, fire=False)
    sim.run(seconds=RESPAWN_S)
    assert bob.me.vitals.health == 100
    assert bob.me.transform.y > 15
    sim.assert_converged()


def test_the_cooldown_and_sliding_round_a_pillar_are_predicted():
    sim, ann, _ = duel((15, 20.5), (2, 2))
    corrections = ann.corrections
    ann.set_input(x=1, aim=1, fire=True)
    sim.step()
    assert (ann.me.gun.cooldown_ticks, ann.session.avatar.gun.cooldown_ticks) == (COOLDOWN_TICKS, 0)

    sim.run(seconds=2)
    assert ann.me.transform.y > 22
    assert ann.corrections == corrections


def test_bots_knock_each_other_out_on_a_bad_network(ow_simulate):
    outcome = ow_simulate(game, players=4, seconds=15, faults="mobile", bots=[bot])
    assert outcome.metrics["knockouts"] >= 2
