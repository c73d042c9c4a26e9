"""A server past its capacity, on a clock that moves only as its work and its waits move it."""

import itertools
import logging

import numpy as np
import pytest
from smallgames import hero_game

import overworld as ow
from overworld.server.host import WATCH_EVERY_S
from overworld.server.overload import time_without_a_core_s
from overworld.server.real_time import RealTime

TICK_S = 0.05


class Strained(ow.Simulation):
    """Each step costs `step_s` for each player, and then `waiting_s` that other processes take."""

    def __init__(self, worlds=(), **keywords):
        self.now_s = self.step_s = self.waiting_s = self.waited_s = self._inputs_due_s = 0.0
        self.runs = {}  # by world, when each snapshot went out and how many steps it had
        game = hero_game()
        game.system(ow.Phase.PHYSICS)(lambda world, dt_s: self._work(world))
        super().__init__(game, **keywords)
        for name in worlds:
            self._host.opening.open_world(name, {}, {})
        self._host.overload.without_a_core_s = lambda: self.waited_s
        self._host.set_pace(RealTime)

    def _now(self):
        return self.now_s

    def _work(self, world):
        self.now_s += self.step_s * len(world.sessions) + self.waiting_s
        self.waited_s += self.waiting_s

    def run(self, seconds):
        self.runs.clear()
        until_s = self.now_s + seconds
        while self.now_s < until_s:
            for world in list(self._host.worlds.values()):
                self._serve_clients()
                if steps := world.pace.run(self.now_s):
                    self.runs.setdefault(world.engine.world.name, []).append((self.now_s, steps))
            if self.now_s - self._watched_s >= WATCH_EVERY_S:
                self._watched_s = self.now_s
                self._host.watch()
            self.now_s = max(self.now_s, min(each.pace.due_at_s for each in self._host.ticking))

    def _serve_clients(self):
        for connection in self._connections:
            connection.pump()
        self._network.deliver()
        while self._inputs_due_s <= self.now_s:  # they keep to the real clock
            self._inputs_due_s += TICK_S
            for client in self._clients:
                client._uplink.tick()
        self._network.deliver()


def overloaded(step_s=0.02):
    sim = Strained()
    players = [sim.join(f"p{n}") for n in range(4)]
    sim.step_s = step_s
    sim.run(9)
    return sim, players


@pytest.mark.parametrize("step_s", [0.0135, 0.02, 0.1], ids=["by 8%", "by 60%", "eightfold"])
def test_past_its_capacity_a_world_slows_evenly_and_drops_nobody(step_s):
    sim, players = overloaded(step_s)
    before = [player._uplink.snapshots for player in players]
    sim.run(15)
    at_s, steps = zip(*sim.runs["default"], strict=True)
    assert set(steps) == {1}
    assert np.diff(at_s) == pytest.approx(4 * step_s)
    (got,) = {player._uplink.snapshots - n for player, n in zip(players, before, strict=True)}
    assert got == pytest.approx(15 / (4 * step_s), abs=2)
    assert not [name for name in sim.counters if name.startswith(("closed", "cheats", "suspends"))]


def test_a_heavy_world_and_a_light_one_slow_alike():
    sim = Strained(worlds=["light"])
    for name in ("default", "default", "default", "light"):
        sim.join(world=name)
    sim.step_s = 0.025
    sim.run(4)
    sim.run(10)
    for runs in sim.runs.values():
        assert sum(steps for _, steps in runs) == len(runs) == pytest.approx(100, abs=1)


def test_it_refuses_joins_with_a_reason_and_takes_them_again_when_the_load_has_gone(caplog):
    caplog.set_level(logging.WARNING)
    sim, players = overloaded()
    with pytest.raises(ow.Disconnected, match=r"overloaded, and runs at 6\d%") as refusal:
        sim.join("late")
    assert refusal.value.code == 4003
    assert sim.counters["overloads"] == sim.counters["joins_refused_overloaded"] == 1

    for player in players[2:]:
        player.close()
    sim.run(3.5)
    sim.step_s = 0.01
    late, first_tick = sim.join("late"), sim.world.tick
    sim.run(5)
    assert sim.world.tick - first_tick == pytest.approx(5 / TICK_S, abs=1)
    assert late.me is not None
    assert [caplog.text.count(said) for said in ("refuses new joins", "keeps up again")] == [1, 1]


def test_a_player_who_lost_a_link_gets_back_in_while_joins_are_refused():
    sim, (ann, *_) = overloaded()
    ann._uplink.link.abort()
    sim.run(3)
    assert (sim._host.overload.is_refusing, sim.counters["resumes"]) == (True, 1)


def test_the_limit_says_for_how_long_it_must_have_been_behind():
    sim = Strained(limits=ow.Limits(overload_s=20))
    sim.join()
    sim.step_s = 0.1
    sim.run(15)
    sim.join().close()
    sim.run(10)
    with pytest.raises(ow.Disconnected, match="overloaded"):
        sim.join()


@pytest.mark.parametrize(("step_s", "waiting_s"), [(0.001, 0.08), (0.04, 0.04), (0.04, 0.3)])
def test_a_server_that_other_processes_hold_up_refuses_nobody(step_s, waiting_s):
    sim = Strained()
    sim.join()
    sim.step_s, sim.waiting_s = step_s, waiting_s
    sim.run(20)
    assert len(sim.runs["default"]) < 10 / TICK_S
    assert min(steps for _, steps in sim.runs["default"][10:]) > 1  # it goes on catching up
    sim.join("late")


def test_a_long_stall_now_and_then_is_no_overload_and_a_short_one_is_caught_up_on():
    sim = Strained()
    sim.join()
    for stall_s, (step_s, seconds) in itertools.product([8, 8, 0.2], [(1, 0.06), (0, 4)]):
        sim.step_s = step_s * stall_s
        sim.run(seconds)
    assert max(steps for _, steps in sim.runs["default"]) > 1
    assert "overloads" not in sim.counters


def test_a_real_server_asks_the_system_what_other_processes_took():
    server = ow.serve(hero_game(), port=0)
    assert server._host.overload.without_a_core_s is time_without_a_core_s
    assert 0 < time_without_a_core_s() <= time_without_a_core_s() + 1e-3
