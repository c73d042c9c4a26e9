import asyncio
import math

import numpy as np
import pytest

import overworld as ow
from client_sdk.bots.histogram import Histogram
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
