"""The check for clients that send more inputs than real time allows."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld

FASTEST_CLOCK = 1.1
POINTS_PER_S = 10.0  # for each second's worth of inputs too many
_REVIEW_EVERY_S = 1.0
_CALM_S = 30.0  # with no input dropped, after which a world is left alone again


class InputRate:
    """A bucket for each seat, which fills by the clock and is emptied by inputs.

    It holds as many as can be held up on a link that stays open, so no burst after a stall
    empties it. The clock is the real one, so a server that skips ticks blames nobody.
    """

    def __init__(self, world: "HostedWorld", now_s: float) -> None:
        limits = world.host.limits
        self.dropped_at_s = self._reviewed_s = now_s
        self._world = world
        self._most_s = limits.keepalive_s + max(limits.unacked_s, limits.silence_s) + 1
        self._received = world.engine.seats.records["inputs_received"].copy()
        self._left_s = np.full(len(self._received), self._most_s)

    def review(self, now_s: float) -> bool:
        """False once there is no more need."""
        if (passed_s := now_s - self._reviewed_s) < _REVIEW_EVERY_S:
            return True
        world, self._reviewed_s = self._world, now_s
        received = world.engine.seats.records["inputs_received"].copy()
        if more := len(received) - len(self._received):
            self._received = np.pad(self._received, (0, more))
            self._left_s = np.pad(self._left_s, (0, more), constant_values=self._most_s)
        is_new_link = received < self._received  # which counts from 0 again
        spent_s = (received - np.where(is_new_link, 0, self._received)) / world.host.game.tick_hz
        # What was sent while the server itself stood still is yet to be read.
        most_s = self._most_s + passed_s
        left_s = np.minimum(self._left_s + passed_s * FASTEST_CLOCK - spent_s, most_s)
        for seat in np.flatnonzero(left_s < 0).tolist():
            if (peer := world.playing.get(seat)) is not None:
                note = f"{spent_s[seat]:.1f} s of inputs in {passed_s:.1f} s"
                world.suspect(peer.session, "input_rate", -POINTS_PER_S * left_s.item(seat), note)
        self._received, self._left_s = received, np.maximum(left_s, 0)
        return now_s - self.dropped_at_s < _CALM_S
