"""`town` with 200 default bots: on sockets, and its tick with and without behaviour detail."""

import dataclasses
import time
from collections.abc import Iterator

import numpy as np

import overworld as ow
from benchmarks.on_sockets import held, measure, plan_of
from benchmarks.results import Result
from client_sdk.bots.wander import Wander
from gameplay.engine.surroundings import Stopwatch
from overworld.agents.episode import Cast, Episode
from overworld.games.town import game
from replication.synctree.quantising import quantise_value

_PLAYERS = 200
_FILL_S = 30  # the streets fill a little in each tick
_TURNS, _TICKS_A_TURN = 6, 60
_PACED = (
    *("wake_tasks", "move_tasks", "plan_paths", "confine_animals", "run_minds"),
    *("scan_for_events", "react_to_events", "alert_animals", "offer_scenarios"),
)


class Played:
    """A world with the default bots' inputs put straight in, so that only the game is timed."""

    def __init__(self, players: int = _PLAYERS, **tunables: object) -> None:
        names = [f"bot-{n}" for n in range(players)]
        settings = game._blueprint().tunables(**tunables)
        self._episode = Episode(Cast(game, names, settings, {}, ow.Limits(), False), seed=1)
        self.world = self._episode.engine.world
        self.stopwatch = self._episode.engine.around.stopwatch
        vars(self.stopwatch).update(vars(Stopwatch(time.process_time)))
        self._bots = [Wander(n, n) for n in range(players)]
        self._steps = np.tile(self._episode._default_steps(), (players, 1))
        self._places = {name: n for n, name in enumerate(game._input._fields)}

    def tick_ms(self) -> float:
        for steps, bot in zip(self._steps, self._bots, strict=True):
            if self.world.time_s >= bot.turn_at_s:
                for name, value in bot.turn(game._input, self.world.time_s).items():
                    steps[self._places[name]] = quantise_value(game._input._fields[name], value)
        started_s = self.stopwatch.start()
        self._episode.play(self._steps, 1)
        return 1000 * (time.process_time() - started_s)


def town(seconds: float) -> Iterator[Result]:
    """`town` with 200 players, a tenth of them fighting."""
    found = measure(dataclasses.replace(plan_of("town", _PLAYERS, 3 * seconds), warm_up_s=_FILL_S))
    yield held("`town`, 200 players", found)
    counts = found["metrics"]
    alive, moving = counts["people_and_animals"], counts["vehicles_moving"]
    yield Result("its people and animals", f"{alive:,}", "3,000 or more", alive >= 3000)
    of_all = f"{moving:,} of {counts['vehicles']:,}"
    yield Result("its moving vehicles", of_all, "500 or more", moving >= 500)
    fights = ", ".join(f"{counts[name]:,} {name}" for name in ("shots", "hits", "incidents"))
    size = f"{found['bytes_per_s'] / 1000:.1f} kB/s; {found['server_rss_mb']:.0f} MB"
    yield Result("its fighting, traffic to each client and memory", f"{fights}; {size}")


def detail(_seconds: float) -> Iterator[Result]:
    """The game's part of a tick of `town`, in turns with and without behaviour detail."""
    played = Played()
    for _ in range(round(_FILL_S * game.tick_hz)):
        played.tick_ms()
    tunables = played.world.tunables
    seconds = {is_on: {"all": 0.0, "paced": 0.0} for is_on in (True, False)}
    for turn in range(2 * _TURNS):
        # On, off, off, on, so that a town that is still getting busier favours neither.
        is_on = turn % 4 in (0, 3)
        played.world.tunables = type(tunables)(**tunables._to_plain() | {"behaviour_detail": is_on})
        played.stopwatch.seconds.clear()
        seconds[is_on]["all"] += sum(played.tick_ms() for _ in range(_TICKS_A_TURN)) / 1000
        for label, spent_s in played.stopwatch.seconds.items():
            seconds[is_on]["paced"] += spent_s * label.endswith(_PACED)
    for part, name in (
        ("all", "`town`, 200 players, no links, with and without behaviour detail"),
        ("paced", "of that, waking, walking and noticing"),
    ):
        on_ms, off_ms = (1000 * it[part] / _TURNS / _TICKS_A_TURN for it in seconds.values())
        yield Result(
            name, f"CPU {on_ms:.1f} ms and {off_ms:.1f} ms a tick, {on_ms / off_ms:.2f} times"
        )
