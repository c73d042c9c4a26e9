import asyncio
import math

import numpy as np
import pytest
from socket_arena import on_both_loops, until

import overworld as ow
from client_sdk.bots.histogram import Histogram
from client_sdk.bots.routine import Routine
from client_sdk.bots.sample import BYTES, SNAPSHOTS, BotSample
from client_sdk.bots.swarm import Role, Swarm
from overworld.trials.trial import Trial


class Move(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)


class Drive(ow.Input, movement=("steer", "gas")):
    steer = ow.Int(-100, 100)
    gas = ow.Int(-100, 100)
    horn = ow.Bool()


class Buttons(ow.Input):
    fire = ow.Bool()
    aim = ow.Angle()
    weapon = ow.Enum("fist", "bow")
    power = ow.Int(3, 9)


async def inputs_of_wanderers(input_class):
    game = ow.Game("any", input=input_class)
    async with ow.serve(game, port=0) as server, asyncio.timeout(60):
        swarm = Swarm(server.url, [Role(n, "", None, n < 2, 0) for n in range(8)], None)
        swarm.start()
        inputs = []
        while len(inputs) < 8 or input_class() in inputs:
            await asyncio.sleep(0.02)
            inputs = [session.input for session in server.world.sessions]
        await swarm.stop()
        assert "inputs_clamped" not in server.counters
    return inputs


async def test_default_bots_walk_at_full_speed_each_their_own_way():
    inputs = await inputs_of_wanderers(Move)
    assert [math.hypot(i.x, i.y) for i in inputs] == pytest.approx([1] * 8, abs=0.01)
    assert len({(i.x, i.y) for i in inputs}) == 8


async def test_default_bots_steer_with_the_fields_that_the_game_names():
    inputs = await inputs_of_wanderers(Drive)
    assert [math.hypot(i.steer, i.gas) for i in inputs] == pytest.approx([100] * 8, abs=1)
    assert not any(i.horn for i in inputs)


async def test_default_bots_try_every_field_of_an_input_with_no_movement():
    inputs = await inputs_of_wanderers(Buttons)
    for name in ("fire", "aim", "weapon", "power"):
        assert len({getattr(i, name) for i in inputs}) > 1


def test_percentiles_of_added_histograms_are_within_half_a_percent():
    durations_s = np.random.default_rng(1).lognormal(-4, 1, 5000)
    histogram = Histogram(durations_s[:1000]) + Histogram(durations_s[1000:])
    for percent in (50, 99, 100):
        exact_ms = 1000 * np.percentile(durations_s, percent, method="inverted_cdf")
        assert exact_ms <= histogram.percentile_ms(percent) <= 1.0051 * exact_ms
    assert Histogram().percentile_ms(50) is None


class Habitual(ow.Input, habits=[(0.2, {"fire": 1, "aim": 1}), (0.3, {"use": 0.5})]):
    x = ow.Float(-1, 1)
    y = ow.Float(-1, 1)
    aim = ow.Angle()
    fire = ow.Bool()
    use = ow.Bool()


def test_default_bots_have_the_inputs_habits_in_their_shares():
    game, did = ow.Game("habits", input=Habitual), {"aim": set(), "fire": set(), "use": set()}

    @game.system(ow.Phase.LATE, every_s=1)
    def note(world, dt_s):
        for name, sessions in did.items():
            sessions.update(it.id for it in world.sessions if getattr(it.input, name))

    Trial(game, seed=1, faults="none", behaviours=[None] * 10, tunables={}).run(30)
    assert (len(did["fire"]), len(did["use"]), did["fire"] & did["use"]) == (2, 3, set())
    assert did["aim"] == did["fire"]


@pytest.mark.parametrize("habits", [[(0.5, {"jump": 1})], [(0.7, {}), (0.7, {})], {"x": 1}])
def test_wrong_habits_are_refused(habits):
    with pytest.raises(ow.DeclarationError, match="Wrong"):
        type("Wrong", (Habitual,), {}, habits=habits)


@on_both_loops
async def test_a_bot_on_a_routine_plays_and_counts_as_any_other_and_outlives_its_link(monkeypatch):
    routine_ticks, tick = [], Routine.tick
    monkeypatch.setattr(
        Routine, "tick", lambda *given: routine_ticks.append(tick(*given)) or routine_ticks[-1]
    )
    game = ow.Game("any", input=Move, tick_hz=60)
    game.system(ow.Phase.LATE)(lambda world, dt_s: None)  # or the world would sleep
    async with ow.serve(game, port=0) as server:
        swarm = Swarm(server.url, [Role(100, "", None, False, 0)], None)
        swarm.start()
        seats, world = server.world._engine.seats, server._host.worlds["default"]
        await until(lambda: sum(routine_ticks) > 20)
        bot, first = swarm._bots[100], swarm.take_sample(BotSample.empty(101, 1), 0)
        assert first.traffic[100, BYTES] >= 12 * first.traffic[100, SNAPSHOTS] > 0

        def is_in_step():
            bot.routine.report()
            record = seats.records[1]
            return bot.uplink.numbers == (record["sent_snapshots"], record["inputs_received"])

        await until(is_in_step)
        assert seats.records["acked_snapshots"][1] > 0
        world.playing[1].link.abort()
        await until(lambda: bot.uplink.resumes)
        routine_ticks.clear()
        await until(lambda: sum(routine_ticks) > 20)
        await until(is_in_step)
        (session,) = server.world.sessions
        assert math.hypot(session.input.x, session.input.y) == pytest.approx(1, abs=0.01)
        await swarm.stop()
        assert not {"closed_bad_message", "inputs_clamped"} & set(server.counters)
