"""Fault profiles: what happens to one player's link over a run."""

import math
import random
from dataclasses import dataclass

from netcore.faults import Link
from replication.naming import unknown

Range = tuple[float, float]


@dataclass(frozen=True)
class Profile:
    """Every few seconds, a link's settings are drawn again from these ranges."""

    latency_ms: Range = (0, 0)
    jitter_ms: Range = (0, 0)
    bytes_per_s: tuple[float, ...] = (math.inf,)
    stalls_per_s: Range = (0, 0)
    stall_ms: Range = (0, 0)
    cut_chance: float = 0
    cut_s: Range = (0, 0)
    quit_chance: float = 0


PROFILES = {
    "none": Profile(),
    "mobile": Profile((40, 120), (0, 40), (100_000,), (0, 0.3), (100, 400), 0.03, (1, 8)),
    "chaos": Profile(
        (0, 250),
        (0, 100),
        (math.inf, math.inf, 20_000, 4000),
        (0, 0.5),
        (100, 1500),
        0.2,
        (0.3, 9),
        0.05,
    ),
}
_CHANGES_EVERY_S = (1.0, 4.0)


class Weather:
    """The faults of one player's place in a run."""

    def __init__(self, profile: str, seed: int) -> None:
        if profile not in PROFILES:
            raise ValueError(unknown("Overworld", "fault profile", profile, PROFILES))
        self._profile = PROFILES[profile]
        self._random = random.Random(seed)
        self._link = Link()
        self._changes_at_s = self._random.uniform(*_CHANGES_EVERY_S)

    def new_link(self) -> Link:
        self._link.restore()  # so that the last player's goodbye gets through
        self._link = Link()
        self._draw()
        return self._link

    def advance(self, now_s: float) -> bool:
        """Change the link if it is time to. True if its player now quits."""
        if now_s < self._changes_at_s:
            return False
        profile, chance = self._profile, self._random
        self._link.restore()
        self._draw()
        self._changes_at_s = now_s + chance.uniform(*_CHANGES_EVERY_S)
        if chance.random() < profile.cut_chance:
            self._link.cut()
            self._changes_at_s = now_s + chance.uniform(*profile.cut_s)
            return False
        return chance.random() < profile.quit_chance

    def heal(self) -> None:
        self._link.restore()
        self._profile = PROFILES["none"]
        self._draw()

    def _draw(self) -> None:
        for name in ("latency_ms", "jitter_ms", "stalls_per_s", "stall_ms"):
            setattr(self._link, name, self._random.uniform(*getattr(self._profile, name)))
        self._link.bytes_per_s = self._random.choice(self._profile.bytes_per_s)
