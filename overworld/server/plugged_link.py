"""A link that shares its socket with a world's switchboard, whenever that is safe."""

import contextlib
import math
import socket

from netcore.closing import Closure
from netcore.link import Receiver
from netcore.server_link import Listener, ServerLink
from overworld.server.switchboard import Switchboard, descriptor_of

_MOST_CALM_S = 0.6  # for which a link that is heard from and keeps up goes unwatched


class PluggedLink(ServerLink):
    """The switchboard may read it between frames and within its allowance, and may write to it
    while its transport has nothing waiting. It is unplugged before its descriptor can be reused.
    """

    def __init__(self, listener: Listener, receiver: Receiver) -> None:
        self._board: Switchboard | None = None
        self._seat = self._frames_charged = 0
        self._is_backed_up = False
        self._permitted = False, False
        self._wake_bytes = 1
        limits = listener.limits
        shortest_s = min(limits.burst_s, limits.keepalive_s, limits.silence_s)
        self._calm_s = min(_MOST_CALM_S, shortest_s / 5)
        super().__init__(listener, receiver)

    def plug(self, board: Switchboard, seat: int) -> None:
        self.unplug()
        if self.closure is not None or self.transport.is_closing():
            return
        if (descriptor := descriptor_of(self.transport)) is not None:
            board.plug(self, seat, descriptor)
            self._board, self._seat, self._frames_charged = board, seat, 0
            self._review()

    def unplug(self) -> None:
        if (board := self._board) is not None:
            self._charge(board)
            board.unplug(self._seat)
            self._board, self._permitted, self.calm_until_s = None, (False, False), -math.inf
            self._wake_at(1)

    def pause_writing(self) -> None:
        self._is_backed_up = True
        self._review()

    def resume_writing(self) -> None:
        self._is_backed_up = False
        self._review()
        super().resume_writing()

    def abort(self) -> None:
        self.unplug()
        super().abort()

    def watch(self, now_s: float) -> None:
        if self._board is not None:
            self._charge(self._board)
        super().watch(now_s)
        self._review()
        if self._permitted == (True, True) and self._heard_s == now_s:
            self.calm_until_s = now_s + self._calm_s

    def _read(self, data: bytes) -> None:
        super()._read(data)
        self._review()

    def _end(self, closure: Closure) -> None:
        self.unplug()
        super()._end(closure)

    def _charge(self, board: Switchboard) -> None:
        frames = board.frames_read(self._seat)
        self._frames_left -= frames - self._frames_charged
        self._frames_charged = frames

    def _review(self) -> None:
        if (board := self._board) is None:
            return
        may_read = self._short_path and self._frames_left >= 1
        if (permitted := (may_read, not self._is_backed_up)) != self._permitted:
            self._permitted, self.calm_until_s = permitted, -math.inf
            board.permit(self._seat, *permitted)
        # A pong is timed, so it must not wait for the tick.
        self._wake_at(board.wake_bytes if may_read and self._awaited_pong is None else 1)

    def _wake_at(self, size: int) -> None:
        if size != self._wake_bytes and self.is_connected:
            self._wake_bytes = size
            with contextlib.suppress(OSError):  # then the event loop reads everything
                plain = self.transport.get_extra_info("socket")
                plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, size)
