"""When a client gives a link up, and when it tries for another. Time is an argument."""

import math
from dataclasses import dataclass, fields
from random import Random

_FIRST_BACKOFF_S = 0.25


@dataclass(frozen=True, kw_only=True)
class Reconnect:
    """How a client gets its session back.

    A link is lost after `silence_s` with nothing from the server. Each attempt at a new one has
    `attempt_s`, and the random wait before it grows to at most `backoff_s`. The client gives up
    when the server's grace period must be over, or after `give_up_s`; with 0 it never tries.
    """

    silence_s: float = 5.0
    attempt_s: float = 3.0
    backoff_s: float = 2.0
    give_up_s: float = math.inf

    def __post_init__(self) -> None:
        for field in fields(self):
            value, may_be_0 = getattr(self, field.name), field.name == "give_up_s"
            if type(value) not in (int, float) or not (value > 0 or (may_be_0 and value == 0)):
                wanted = "0 or more" if may_be_0 else "above 0"
                raise ValueError(f"{field.name} must be a number {wanted}, not {value!r}")


class Outage:
    """The timetable from the loss of a link until a resume, or until the client gives up."""

    def __init__(self, settings: Reconnect, random: Random, now_s: float, grace_s: float) -> None:
        self._settings = settings
        self._random = random
        self._backoff_s = _FIRST_BACKOFF_S
        # The server may notice the loss later than the client, and its grace starts then.
        self.give_up_at_s = now_s + min(settings.give_up_s, grace_s + settings.silence_s)
        self.back_off(now_s)

    def back_off(self, now_s: float) -> None:
        most_s = min(self._backoff_s, self._settings.backoff_s)
        self._backoff_s = 2 * most_s
        self.due_at_s = now_s + self._random.uniform(most_s / 2, most_s)

    def begin_attempt(self, now_s: float) -> None:
        self.due_at_s = now_s + self._settings.attempt_s
