"""The part of a client that says how its session and its link stand."""

from client_sdk.errors import Disconnected
from client_sdk.upstream import Upstream
from netcore.closing import CloseCode


class Standing:
    _uplink: Upstream

    @property
    def session_id(self) -> int | None:
        """The `controller_id` of the entities that this client controls."""
        return self._uplink.welcome.session_id if self._uplink.welcome else None

    @property
    def tick(self) -> int:
        """The server's tick in the latest snapshot."""
        return self._uplink.server_tick

    @property
    def connected(self) -> bool:
        """Whether it has joined, and its link is up. It is false while it reconnects."""
        return self._uplink.is_up

    @property
    def resumes(self) -> int:
        """How many times it has got its session back after losing a link."""
        return self._uplink.resumes

    @property
    def close_reason(self) -> str | None:
        """Why the session ended, once it has. A lost link that may be resumed is no end."""
        closure = self._uplink.closure
        return None if closure is None else Disconnected.of(closure).reason

    @property
    def bytes_received(self) -> int:
        """All that the server has sent, WebSocket framing included."""
        return self._uplink.bytes_received

    @property
    def round_trip_s(self) -> float | None:
        """The smoothed round-trip time, once it has been measured."""
        return self._uplink.clock.round_trip.seconds

    @property
    def clock_offset_s(self) -> float | None:
        """What to add to `time.perf_counter()` here to get the server's clock, once measured."""
        return self._uplink.clock.offset_s

    @property
    def is_spectator(self) -> bool:
        """Whether it only watches."""
        return self._uplink.welcome is not None and self._uplink.welcome.is_spectator

    def _require_link(self) -> None:
        if (closure := self._uplink.closure) is not None:
            raise Disconnected.of(closure)

    @property
    def _has_left(self) -> bool:
        """Whether the session ended by this client's own wish."""
        closure = self._uplink.closure
        return closure is not None and closure.code == CloseCode.NORMAL and not closure.by_peer
