import asyncio
import random

import numpy as np
import pytest
from runners import SPEED_M_S, START, Legs, Runner, Stepped, frames, runner_game, speeds

import overworld as ow


def joined(game=None, *, tunables=None, **link):
    sim = ow.Simulation(game or runner_game(), tunables=tunables)
    ann = sim.join("ann", predict=True, link=ow.Link(**{"latency_ms": 100} | link))
    sim.run(seconds=2)
    return sim, ann


def thrash(sim, client, seconds, seed=0):
    chance = random.Random(seed)
    for _ in range(round(seconds * 5)):
        client.set_input(x=chance.uniform(-1, 1), y=chance.uniform(-1, 1))
        sim.run(seconds=0.2)
    client.set_input(x=0, y=0)
    sim.run(seconds=2)


def position(entity):
    return entity.transform.x, entity.transform.y


@pytest.mark.parametrize(
    "link", [{}, {"jitter_ms": 80}, {"stalls_per_s": 0.5, "stall_ms": 500}], ids=str
)
def test_a_prediction_is_exact_however_inputs_are_delayed(link):
    sim, ann = joined(tunables={"top_m_s": 7.3}, **link)
    thrash(sim, ann, 10)
    assert ann.corrections == 0
    assert position(ann.me) == position(ann.session.avatar) != START
    assert ann.me.legs.strides == ann.session.avatar.legs.strides == 200
    sim.assert_converged()


def test_a_wall_is_met_alike_on_both_sides_when_inputs_come_in_bursts():
    sim, ann = joined(stalls_per_s=2, stall_ms=300)
    ann.session.avatar.transform.x = 0.0
    sim.run(seconds=2)
    for tick in range(200):
        ann.set_input(x=(-1, -1, 1)[tick % 3])
        sim.step()
    assert ann.corrections == 0


def test_neither_a_budget_nor_a_rate_holds_back_what_is_predicted():
    class Slow(ow.Entity):
        transform = ow.Transform(rate_hz=2)
        legs = Legs(rate_hz=1)

    sim, ann = joined(runner_game(runner=Slow, budget_bytes_per_s=200))
    sim.world.spawn_many("Target", 300, at=START)
    thrash(sim, ann, 5)
    assert len(ann.world.all("Target")) < 300
    assert (ann.corrections, position(ann.me)) == (0, position(ann.session.avatar))


def test_a_shove_is_one_correction_and_is_eased_out():
    sim, ann = joined()
    ann.set_input(x=1)
    frames(sim, ann, ann.me, 1)
    ann.session.avatar.transform.y += 2
    poses = frames(sim, ann, ann.me, 1.5)
    assert ann.corrections == 1
    assert ann.me.transform.y == START[1] + 2
    assert poses[-1, 1] == pytest.approx(START[1] + 2, abs=0.001)
    assert 0 < np.diff(poses[:, 1]).max() < 0.35


def test_a_teleport_is_not_eased():
    sim, ann = joined()
    ann.set_input(x=1)
    frames(sim, ann, ann.me, 1)
    ann.session.avatar.transform.y = 300
    assert set(frames(sim, ann, ann.me, 1)[:, 1]) == {START[1], 300}


def test_its_own_entity_is_drawn_smoothly_and_within_a_tick_of_its_prediction():
    sim, ann = joined(jitter_ms=60)
    ann.set_input(x=1)
    frames(sim, ann, ann.me, 2)
    poses = frames(sim, ann, ann.me, 2)
    assert speeds(poses) == pytest.approx(SPEED_M_S, abs=0.01)
    assert 0 <= ann.me.transform.x - poses[-1, 0] <= SPEED_M_S / 20


def test_a_change_to_what_is_not_predicted_is_no_correction():
    sim, ann = joined()
    ann.set_input(x=1)
    sim.run(seconds=1)
    ann.session.avatar.vitals.health = 7
    sim.run(seconds=1)
    assert (ann.me.vitals.health, ann.corrections) == (7, 0)


def test_a_still_player_costs_no_more_for_predicting_and_a_secret_change_costs_nothing():
    sim, ann = joined(latency_ms=0)
    ann.session.avatar.transform.x += 0.001
    bob = sim.join("bob")
    sim.run(seconds=2)
    sizes = {ann: [], bob: []}
    for client, seen in sizes.items():
        apply = client._uplink.on_snapshot
        client._uplink.on_snapshot = lambda m, s=seen, a=apply: (s.append(len(m)), a(m))
    for luck in range(20):
        ann.session.avatar.secret.luck = luck
        sim.step()
    assert sizes[ann] == sizes[bob] == [10] * 20


def test_nothing_is_predicted_while_the_world_is_paused():
    sim, ann = joined()
    sim.world.stage = ow.Stage.PAUSED
    sim.run(seconds=1)
    ann.set_input(x=1)
    sim.run(seconds=1)
    assert (position(ann.me), ann.corrections) == (START, 0)


def test_prediction_goes_on_after_a_resume():
    sim, ann = joined()
    thrash(sim, ann, 1)
    ann.link.cut()
    ann.set_input(x=1)
    sim.run(seconds=8)
    assert ann.me.transform.x - ann.session.avatar.transform.x < 2.1 * SPEED_M_S
    ann.link.restore()
    sim.run(seconds=6)
    corrections = ann.corrections
    thrash(sim, ann, 2)
    assert (ann.resumes, ann.corrections) == (1, corrections)
    assert position(ann.me) == position(ann.session.avatar)


def test_all_that_a_client_controls_is_predicted_until_it_is_taken_away():
    sim, ann = joined()
    twin = sim.world.spawn(Runner, at=START, controller=ann.session)
    sim.run(seconds=1)
    ann.set_input(x=1)
    sim.step()
    assert ann.world.get(twin.id).transform.x == ann.me.transform.x > twin.transform.x
    twin.controller = None
    thrash(sim, ann, 1)
    assert position(ann.world.get(twin.id)) == pytest.approx(position(twin), abs=0.01)
    sim.assert_converged()
    with pytest.raises(ow.NotAuthority):
        ann.me.transform.x = 1


def test_a_predicted_system_sends_its_events_once_and_may_write_text():
    game = runner_game()

    @game.system(ow.Phase.LATE, predicted=True)
    def tread(world, dt_s):
        for runner in world.owned(Runner):
            if runner.input.fire:
                runner.legs.gait += "x"
                world.emit(Stepped())

    sim, ann = joined(game)
    ann.set_input(fire=True)
    ann.set_input(fire=False)
    sim.step()
    assert ann.me.legs.gait == "x"
    sim.run(seconds=1)
    assert (ann.me.legs.gait, len(ann.take_events()), ann.corrections) == ("x", 1, 0)


def test_a_predicted_system_that_spawns_is_told_how_to_guard_that():
    game = runner_game()
    game.system(ow.Phase.LATE, predicted=True)(lambda world, dt_s: world.spawn("Target"))
    with pytest.raises(ow.NotAuthority, match=r"Check world\.is_server"):
        joined(game)


def test_predicting_needs_the_game():
    with pytest.raises(ValueError, match="needs the game"):
        ow.connect("ws://127.0.0.1:1", predict=True)


async def test_a_client_predicts_over_a_real_socket():
    game = runner_game()
    async with (
        ow.serve(game, port=0) as server,
        ow.connect(server.url, game=game, predict=True) as ann,
    ):
        ann.set_input(x=0.7, y=-0.3)
        async for _ in ann.ticks():
            if ann.me.legs.strides >= 10:
                break
        ann.set_input(x=0, y=0)
        await asyncio.sleep(0.5)
        assert position(ann.me) == position(server.world.get(ann.me.id)) != START
        assert ann.corrections == 0
