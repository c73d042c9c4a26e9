"""When a world ticks. Time is passed in, and the host is told when `due_at_s` has moved."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld

AT_ONCE = -math.inf


class Pace:
    """This one leaves it to whoever calls the world's `tick`, as a simulation does."""

    hears_inputs = False  # one by one, as opposed to leaving them in the batch for the next tick

    def __init__(self, world: "HostedWorld") -> None:
        self._world = world

    @property
    def due_at_s(self) -> float:
        """When to call `run`."""
        return math.inf

    def run(self, now_s: float) -> int:
        """Do what is due. Returns how many steps that was."""
        return 0

    def rouse(self) -> None:
        """Something has come for the world, or is about to change in it."""

    def catch_up(self) -> None:
        """Count the ticks that it has slept through so far."""

    def look_in(self) -> None:
        """Rouse a sleeping world if it has been written to without a word."""

    def before_snapshot(self) -> None:
        """The world is settled, and about to be sent."""

    def note_input(self, seat: int, *, is_bare: bool) -> None:
        """With `hears_inputs`: an input or a bare acknowledgement has been added to the batch."""
