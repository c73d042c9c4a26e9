"""Sessions on a bad network, in virtual time."""

import pytest
from socket_arena import Rock, make_game

import overworld as ow


def joined(*, seed=1, link=None, **limits):
    sim = ow.Simulation(make_game(20), seed=seed, limits=ow.Limits(**limits))
    ann = sim.join("ann", link=link)
    sim.run(seconds=2)
    return sim, ann


def test_a_session_outlives_its_link_and_its_mirror_is_reconciled_in_place():
    sim, ann = joined()
    old = sim.world.spawn(Rock, at=(505, 500))
    sim.step()
    me, old_id = ann.me, old.id
    ann.link.cut()
    sim.run(seconds=15)
    assert ann.session.suspended
    assert (ann.connected, ann.close_reason) == (False, None)
    sim.world.despawn(old)
    new = sim.world.spawn(Rock, at=(520, 500))
    ann.link.restore()
    sim.assert_converged()
    assert ann.resumes == sim.counters["resumes"] == sim.counters["suspends"] == 1
    assert me.alive
    assert ann.world.get(new.id) is not None
    assert ann.world.get(old_id) is None


def test_a_suspended_player_has_neutral_input_and_the_game_is_told():
    game, seen = make_game(20), []
    game.on_suspend(lambda world, session: seen.append(("suspend", session.input.x)))
    game.on_resume(lambda world, session: seen.append(("resume", session.suspended)))
    sim = ow.Simulation(game)
    ann = sim.join("ann")
    ann.set_input(x=1)
    sim.run(seconds=1)
    ann.link.cut()
    sim.run(seconds=6)
    ann.link.restore()
    sim.run(seconds=6)
    assert seen == [("suspend", 0), ("resume", False)]
    assert ann.session.input.x == 1


def test_a_suspended_session_keeps_its_place_until_the_grace_period_ends():
    sim, ann = joined(players=1, resume_s=10)
    ann.link.cut()
    sim.run(seconds=12)
    with pytest.raises(ow.Disconnected, match="full"):
        sim.join("bob")
    sim.run(seconds=12)
    assert not ann.session.active
    assert "no resume worked" in ann.close_reason
    sim.join("bob")
    sim.assert_converged()


def test_a_kick_ends_a_suspended_session_at_once():
    sim, ann = joined()
    ann.link.cut()
    sim.run(seconds=6)
    ann.session.kick()
    sim.run(seconds=0.2)
    assert not ann.session.active
    ann.link.restore()
    sim.run(seconds=6)
    assert "session has ended" in ann.close_reason


def test_a_resume_overtakes_a_half_open_link_and_survives_a_lost_welcome():
    sim, ann = joined(link=ow.Link(latency_ms=100), silence_s=100, unacked_s=100)
    ann.link.cut()
    sim.run(seconds=6)
    for connection in sim._connections:
        connection._up.queue.clear()  # so the server never learns that the old link is dead
    ann.link.restore()
    while "resumes" not in sim.counters:
        sim.step()
    ann.link.cut()
    sim.run(seconds=4)
    assert (ann.resumes, sim.counters["closed_replaced"]) == (0, 1)
    ann.link.restore()
    sim.assert_converged()
    assert (ann.resumes, sim.counters["resumes"]) == (1, 2)


def play_through_cuts(seed):
    link = ow.Link(latency_ms=80, jitter_ms=60, bytes_per_s=50_000, stalls_per_s=0.5)
    sim, ann = joined(seed=seed, link=link)
    replies, heard = [], []
    ann.on_event(lambda event: heard.append((ann.tick, event.kg, event.rock.weight.kg)))
    for kg in range(90):
        if kg % 30 == 5:
            link.cut()
        elif kg % 30 == 19:
            link.restore()
        replies.append(ann.command("Drop", {"kg": kg}))
        sim.run(seconds=0.5)
    sim.run(seconds=3)
    sim.assert_converged()
    assert ann.resumes == 3
    assert len({reply.result() for reply in replies}) == len(sim.world.all(Rock)) == 90
    return heard


@pytest.mark.parametrize("seed", range(3))
def test_commands_replies_and_events_arrive_exactly_once_across_gaps(seed):
    assert [item[1:] for item in play_through_cuts(seed)] == [(kg, kg) for kg in range(90)]


def test_faults_follow_the_seed():
    assert play_through_cuts(1) == play_through_cuts(1) != play_through_cuts(2)


def test_latency_delays_a_join_and_converging_waits_for_it():
    sim = ow.Simulation(make_game(20))
    ann = sim.join("ann", link=ow.Link(latency_ms=300))
    assert not ann.connected
    sim.assert_converged()
    rock = sim.world.spawn(Rock, at=(505, 500))
    sim.assert_converged()
    assert ann.world.get(rock.id) is not None


def test_a_link_refuses_a_setting_that_makes_no_sense():
    with pytest.raises(ValueError, match="latency_ms"):
        ow.Link().latency_ms = -1
