"""A server's link, with what a world that does not tick by the clock needs of it."""

from netcore.server_link import ServerLink


class PlayerLink(ServerLink):
    @property
    def address(self) -> str | None:
        """Where it comes from, unless it is in memory."""
        name = self.transport.get_extra_info("peername")
        return str(name[0]) if name else None

    def divert(self) -> None:
        """Undo `admit`, so that the receiver gets each input as it comes."""
        self._batch = None

    def allow_for(self, seconds: float) -> None:
        """Let it send what it could have, had this much more time passed."""
        frames = self._limits.messages_per_s * seconds
        is_heard = self._frames_left != self._frames_at_watch
        self._frames_left += frames
        # A difference between the two is how the watch knows that the peer is alive.
        self._frames_at_watch = self._frames_left + is_heard
        self._bytes_left += self._limits.bytes_per_s * seconds
