"""What bots measured over a stretch of time. Samples add up, across time and across processes."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from client_sdk.bots.histogram import Histogram
from replication.jit import Array

SECONDS, SNAPSHOTS, BYTES, TICKS, SLEPT_S = range(5)  # the columns of `traffic`
CPU_S, WALL_S = range(2)  # the columns of `busy`


@dataclass
class BotSample:
    traffic: Array  # a row for each bot of the whole run
    busy: Array  # a row for each process
    counts: Counter[str] = field(default_factory=Counter)
    problems: Counter[str] = field(default_factory=Counter)  # why bots were refused or dropped
    input_latency: Histogram = field(default_factory=Histogram)
    command_latency: dict[str, Histogram] = field(default_factory=dict)
    command_errors: Counter[str] = field(default_factory=Counter)
    tick_hz: float = 0.0  # the game's, once a bot has joined
    worst: dict[str, float] = field(default_factory=dict)  # the most that any bot saw, by name

    @classmethod
    def empty(cls, bots: int, processes: int) -> "BotSample":
        return cls(np.zeros((bots, 5)), np.zeros((processes, 2)))

    def __add__(self, other: "BotSample") -> "BotSample":
        commands = dict(self.command_latency)
        for name, histogram in other.command_latency.items():
            commands[name] = commands.get(name, Histogram()) + histogram
        worst = {name: max(most, self.worst.get(name, most)) for name, most in other.worst.items()}
        return BotSample(
            self.traffic + other.traffic,
            self.busy + other.busy,
            self.counts + other.counts,
            self.problems + other.problems,
            self.input_latency + other.input_latency,
            commands,
            self.command_errors + other.command_errors,
            max(self.tick_hz, other.tick_hz),
            self.worst | worst,
        )

    def per_s(self, column: int) -> float:
        """The rate for one bot, on average."""
        seconds = self.traffic[:, SECONDS].sum()
        return float(self.traffic[:, column].sum() / seconds) if seconds else 0.0

    def slowest_snapshots_per_s(self, *, grace: int = 0) -> float:
        """A tick that its world slept through counts as one, since nothing was owed for it."""
        played = self.traffic[self.traffic[:, SECONDS] > 0]
        snapshots = played[:, SNAPSHOTS] + played[:, SLEPT_S] * self.tick_hz
        return float(min((snapshots + grace) / played[:, SECONDS], default=0))

    @property
    def busiest_share(self) -> float:
        """How much of a core the busiest process used."""
        return float((self.busy[:, CPU_S] / np.maximum(self.busy[:, WALL_S], 1e-9)).max())
