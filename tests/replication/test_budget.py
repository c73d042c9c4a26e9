"""Priority, budget, rate tiers and pacing, as a client meets them."""

from collections import Counter

import numpy as np
import pytest
from twins import zoo
from twins.raw_client import RawClient, play
from twins.zoo import Animal, Rock

import overworld as ow


def watched(limits=None, **options):
    sim = ow.Simulation(zoo.make_game(**options), limits=limits)
    client = RawClient(sim)
    client.session.viewpoint = (0, 0)
    return sim, client


def jiggle(sim, client, ticks, *, acknowledging=True):
    """Move everything in every tick, and count the records for each id."""
    first = len(client.snapshots)
    for _ in range(ticks):
        for selection in sim.world.having(ow.Transform):
            selection.transform.y = sim.world.tick % 15 * 0.02
        client.acknowledge(None if acknowledging else client.acknowledged)
        sim.step()
    return Counter(key for snapshot in client.snapshots[first:] for _, key in snapshot.records)


def test_a_crowded_session_is_sent_its_budget_no_more_and_hardly_less():
    sim, client = watched(budget_bytes_per_s=3000)
    sim.world.spawn_many(Rock, 300, transform={"x": np.linspace(0, 29, 300)})
    jiggle(sim, client, 40)
    jiggle(sim, client, 60)
    assert 0.97 * 9000 < sum(client.frame_sizes[40:]) < 1.01 * 9000


def test_the_near_and_the_important_are_sent_more_often_and_nothing_starves():
    sim, client = watched(budget_bytes_per_s=600)
    sim.world.spawn_many(Rock, 40, at=(15, 0))
    near, far = (sim.world.spawn(Rock, at=(x, 0)) for x in (1, 29))
    important = sim.world.spawn(Animal, at=(29, 0))
    jiggle(sim, client, 40)
    sent = jiggle(sim, client, 200)
    assert sent[near.id] > sent[important.id] > sent[far.id] > 0
    assert len(sent) == 43


def test_a_sessions_own_entities_pass_the_budget_and_still_leave_room_for_others():
    sim, client = watched(budget_bytes_per_s=400)
    own = sim.world.spawn_many(Rock, 30, controller=client.session)
    other = sim.world.spawn(Rock, at=(29, 0))
    sent = jiggle(sim, client, 20)
    assert {sent[key] for key in own.ids.tolist()} == {20}
    assert sent[other.id] > 5


def test_what_passes_the_budget_runs_up_no_debt_that_would_starve_the_rest():
    sim, client = watched()
    rocks = sim.world.spawn_many(Rock, 400)
    play(sim, [client], 10)
    own = rocks[::40]  # handles far apart, so that each record has a longer head than usual
    for rock in own:
        rock.controller = client.session
    client.session.budget_bytes_per_s = 400
    for tick in range(40):
        own.transform.y = tick * 0.02
        rocks[1].gear.level = tick // 30
        play(sim, [client], 1)
    assert client.mirror.clones[rocks[1].id].steps["gear.level"] == 1


def test_a_record_larger_than_the_budget_is_sent_and_then_paid_for():
    sim, client = watched(budget_bytes_per_s=680)  # 20 bytes a tick after the head
    boards = sim.world.spawn_many(zoo.Board, 2, notes={"title": "x" * 190})
    play(sim, [client], 15)
    sent = {n: s.records[0][1] for n, s in enumerate(client.snapshots) if s.records}
    assert sorted(sent.values()) == boards.ids.tolist()
    assert list(sent) == [0, pytest.approx(10, abs=1)]


def test_an_event_pulls_its_entity_past_the_budget():
    sim, client = watched(budget_bytes_per_s=400)
    sim.world.spawn_many(Rock, 50, at=(1, 0))
    far = sim.world.spawn(Rock, at=(29, 0))
    play(sim, [client], 1)
    assert far.id not in client.mirror.clones
    sim.world.emit(zoo.Seen(who=far))
    play(sim, [client], 1)
    assert far.id in client.mirror.clones


def test_a_rate_tier_slows_what_is_beyond_it():
    sim, client = watched(rate_tiers={10: 10, 20: 2})
    rocks = sim.world.spawn_many(Rock, at=[(5, 0), (15, 0), (25, 0)])
    jiggle(sim, client, 1)
    sent = jiggle(sim, client, 40)
    assert [sent[rock.id] for rock in rocks] == [40, 20, 4]


def test_a_client_that_falls_behind_is_skipped_and_then_gets_the_newest_state():
    sim, client = watched(ow.Limits(unacked_bytes=500), budget_bytes_per_s=500)
    rock = sim.world.spawn(Rock, controller=client.session)
    jiggle(sim, client, 100, acknowledging=False)
    assert 500 < sum(client.frame_sizes) < 520
    rock.gear.level, stalled_at = 7, len(client.snapshots)
    sim.world.emit(zoo.Seen(who=rock))
    jiggle(sim, client, 5, acknowledging=False)

    play(sim, [client], 1)
    (snapshot,) = client.snapshots[stalled_at:]
    assert (snapshot.number, snapshot.tick) == (stalled_at + 1, 106)
    assert snapshot.mail[1:] == [["event", "Seen", {"who": rock.id}]]
    assert client.mirror.clones[rock.id].steps["gear.level"] == 7


def test_a_client_that_never_acknowledges_is_dropped():
    sim, client = watched(ow.Limits(unacked_s=3))
    jiggle(sim, client, 55, acknowledging=False)
    assert client.close_code is None
    jiggle(sim, client, 10, acknowledging=False)
    assert (len(client.snapshots), client.close_code) == (40, 4007)
