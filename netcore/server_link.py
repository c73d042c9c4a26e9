"""The server's end of a link: the HTTP upgrade, the input short path, allowances and deadlines."""

import asyncio
import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from typing import cast

from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol

from netcore import framing, plain_http
from netcore.clock import RoundTrip
from netcore.closing import CloseCode, Closure, PeerFault, fit_reason
from netcore.framing import MASKED, MAX_SMALL_PAYLOAD, SMALL_MASKED_HEADER, WHOLE_BINARY
from netcore.limits import Limits
from netcore.link import CORE_LOG, Link, Nobody, Receiver
from netcore.messages import Kind
from netcore.plain_http import Answer, LargeFile, Page

_INPUT = int(Kind.INPUT)
_OTHER_METHOD = re.compile(rb"(?!GET |HEAD )[A-Z]+ /")
_STALL_S = 1.0  # a longer gap between two watches means that the server itself stood still


@dataclass(frozen=True)
class Listener:
    """What all the links of one server share."""

    limits: Limits
    now_s: Callable[[], float]
    page_for: Callable[[Request], Page]
    # Every link whose connection is not gone, and those of them that are in their handshake or
    # closing. Both have the oldest first.
    links: dict["ServerLink", None] = field(default_factory=dict)
    pending: dict["ServerLink", None] = field(default_factory=dict)
    downloads: set["ServerLink"] = field(default_factory=set)

    def accept(self, link: "ServerLink") -> None:
        if len(self.pending) >= self.limits.pending_links:
            # The oldest goes, so that links that never speak cannot keep real players out.
            oldest = next(iter(self.pending))
            oldest.close(CloseCode.SERVER_FULL, "too many links are in their handshake")
            oldest.abort()
        self.links[link] = self.pending[link] = None

    def forget(self, link: "ServerLink") -> None:
        self.links.pop(link, None)
        self.pending.pop(link, None)
        self.downloads.discard(link)


def _as_inputs(data: bytes) -> list[bytes]:
    """The frames of a read, or none unless it is small, whole inputs and nothing else."""
    frames, at, size = [], 0, len(data)
    while (
        size - at > SMALL_MASKED_HEADER
        and data[at] == WHOLE_BINARY
        and 0 < (payload := data[at + 1] - MASKED) <= MAX_SMALL_PAYLOAD
        and data[at + 2] ^ data[at + SMALL_MASKED_HEADER] == _INPUT
    ):
        frames.append(data[at : (at := at + SMALL_MASKED_HEADER + payload)])
    return frames if at == size else []


class ServerLink(Link):
    """A client's link, as the server sees it. Call `watch` a few times a second, unless it is
    before `calm_until_s`.
    """

    _core: ServerProtocol

    def __init__(self, listener: Listener, receiver: Receiver) -> None:
        limits = self._limits = listener.limits
        core = ServerProtocol(max_size=limits.message_bytes, logger=CORE_LOG)
        super().__init__(core, receiver, limits.message_bytes)
        self.path = "/"
        self.round_trip = RoundTrip()
        self.calm_until_s = -math.inf
        self._listener = listener
        self._batch: framing.FrameBatch | None = None
        self._sender = 0
        self._handshake_bytes = 0
        self._opening = b""  # enough of the request to tell its method
        self._answer: Answer | None = None
        self._frames_left = self._frames_at_watch = limits.messages_per_s * limits.burst_s
        self._bytes_left = limits.bytes_per_s * limits.burst_s
        self._watched_s = self._heard_s = self._pinged_s = listener.now_s()
        self._deadline_s: float | None = self._watched_s + limits.handshake_s
        self._awaited_pong: bytes | None = None
        listener.accept(self)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        # With no high-water mark uvloop writes at once, so a tick's time includes its writes.
        cast(asyncio.Transport, transport).set_write_buffer_limits(high=0)
        super().connection_made(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._listener.forget(self)
        if self._answer is not None:
            self._answer.cancel()
        super().connection_lost(exc)
        # Both lead back here, and so old a cycle would wait many minutes for a full collection.
        self.receiver = Nobody()
        self._core.parser.close()

    def eof_received(self) -> bool:  # type: ignore[override]
        super().eof_received()
        return self._answer is not None and self._answer.is_downloading  # it may still be reading

    def resume_writing(self) -> None:
        if self._answer is not None:
            self._answer.resume()

    def abort(self) -> None:
        self._listener.forget(self)
        super().abort()

    def data_received(self, data: bytes) -> None:
        batch = self._batch
        if (
            self._short_path
            and batch is not None
            and 0 < len(frames := _as_inputs(data)) <= self._frames_left
        ):
            self._frames_left -= len(frames)
            batch.frames += frames
            batch.senders += [self._sender] * len(frames)
        elif self.closure is None:
            self._read(data)
        else:
            self._bytes_left -= len(data)
            if self._bytes_left < 0:
                self.transport.pause_reading()

    def end_handshake(self) -> None:
        """From here on, the link stays up for as long as its peer answers pings."""
        self._listener.pending.pop(self, None)
        self._deadline_s = None
        self._heard_s = self._listener.now_s()
        self._ping(self._heard_s)

    def admit(self, batch: framing.FrameBatch, sender: int) -> None:
        """From here on, input frames go to `batch` under `sender`."""
        self._batch, self._sender = batch, sender

    def allow_more(self, bytes_per_s: int) -> None:
        self._limits = replace(self._limits, bytes_per_s=self._limits.bytes_per_s + bytes_per_s)

    def send(self, message: bytes) -> None:
        self.send_frame(framing.server_frame(message))

    def send_frame(self, frame: bytes) -> None:
        if self.closure is None and not self.transport.is_closing():
            self.transport.write(frame)

    def close(self, code: int, reason: str) -> None:
        """Tell the peer why. If it does not hang up in time, `watch` cuts the connection."""
        if self.closure is not None:
            return
        if self._core.state is State.CONNECTING:
            status = _HTTP_STATUS.get(code, HTTPStatus.BAD_REQUEST)
            self._core.send_response(self._core.reject(status, reason + "\n"))
        else:
            self._core.fail(code, fit_reason(reason))
        self._flush_core()
        self._end(Closure(code, reason))

    def watch(self, now_s: float) -> None:
        """Refill the allowances, keep the link alive and enforce its deadlines."""
        passed_s, self._watched_s = now_s - self._watched_s, now_s
        if passed_s > _STALL_S:
            self._forgive(passed_s - _STALL_S, now_s)
        if self._frames_left != self._frames_at_watch:
            self._heard_s = now_s
        if self.closure is None:
            self._refill(passed_s)
        elif self._answer is not None and self._answer.has_advanced():
            is_sent = self._answer.is_sent
            wait_s = self._limits.close_s if is_sent else plain_http.STALLED_DOWNLOAD_S
            self._deadline_s = now_s + wait_s
        if self._deadline_s is None:
            self._keep_alive(now_s)
        elif now_s < self._deadline_s:
            return
        elif self.closure is None:
            reason = f"the handshake did not finish within {self._limits.handshake_s:g} s"
            self.close(CloseCode.HANDSHAKE_TIMEOUT, reason)
        else:
            self.abort()

    def _forgive(self, stalled_s: float, now_s: float) -> None:
        """What the peer sent while the server stood still is yet to be read, so it is not late."""
        self._heard_s = min(self._heard_s + stalled_s, now_s)
        self._pinged_s = min(self._pinged_s + stalled_s, now_s)
        if self._deadline_s is not None:
            self._deadline_s += stalled_s

    def _refill(self, passed_s: float) -> None:
        limits = self._limits
        most_s = max(limits.burst_s, passed_s)  # the backlog after a stall is no flood
        self._frames_left = self._frames_at_watch = min(
            self._frames_left + limits.messages_per_s * passed_s, limits.messages_per_s * most_s
        )
        self._bytes_left = min(
            self._bytes_left + limits.bytes_per_s * passed_s, limits.bytes_per_s * most_s
        )

    def _keep_alive(self, now_s: float) -> None:
        limits = self._limits
        if self.transport.get_write_buffer_size() > limits.write_buffer_bytes:
            reason = f"the client left over {limits.write_buffer_bytes} bytes unread"
            self.close(CloseCode.NOT_READING, reason)
        elif now_s - self._heard_s > limits.silence_s:
            self.close(CloseCode.SILENT, f"nothing was heard for {limits.silence_s:g} s")
        elif self._awaited_pong is None:
            # A quiet peer is asked early, so that it has time to answer before it counts as silent.
            is_quiet = now_s - self._heard_s >= limits.silence_s / 2
            if is_quiet or now_s - self._pinged_s >= limits.keepalive_s:
                self._ping(now_s)
        elif now_s - self._pinged_s > (most_s := limits.keepalive_s + limits.unacked_s):
            self.close(CloseCode.NOT_READING, f"the client answered no ping for {most_s:g} s")

    def _ping(self, now_s: float) -> None:
        # Acknowledgements can be guessed. This cannot, so its echo proves that the peer reads.
        self._awaited_pong, self._pinged_s = os.urandom(4), now_s
        self.send_frame(bytes((framing.PING, len(self._awaited_pong))) + self._awaited_pong)

    def _on_pong(self, data: bytes) -> None:
        if data == self._awaited_pong:
            self._awaited_pong = None
            self.round_trip.add(self._listener.now_s() - self._pinged_s)

    def _on_frame(self, size: int) -> None:
        self._frames_left -= 1
        self._bytes_left -= size
        if self._frames_left < 0:
            rate = f"{self._limits.messages_per_s} messages"
        elif self._bytes_left < 0:
            rate = f"{self._limits.bytes_per_s} bytes"
        else:
            return
        raise PeerFault(f"the client sent more than {rate} a second", CloseCode.FLOOD)

    def _feed_core(self, data: bytes) -> None:
        if self._core.state is State.CONNECTING:
            self._handshake_bytes += len(data)
            self._opening = (self._opening + data)[:16]
            if self._handshake_bytes > self._limits.handshake_bytes:
                reason = f"the request is over {self._limits.handshake_bytes} bytes"
                raise PeerFault(reason, CloseCode.TOO_BIG)
        super()._feed_core(data)

    def _on_handshake(self, event: Request | Response) -> None:
        assert isinstance(event, Request)
        self.path = event.path.partition("?")[0]
        if "Upgrade" in event.headers:
            self._core.send_response(self._core.accept(event))
        else:
            self._send_page(self._page_for(event), with_body=event.method != "HEAD")

    def _page_for(self, request: Request) -> Page:
        return self._listener.page_for(request)

    def _on_bad_handshake(self, error: Exception) -> None:
        if self._core.writes == [b""]:  # `websockets` would hang up without a word
            page = Page.saying(HTTPStatus.BAD_REQUEST, "That is not an HTTP request.")
            if _OTHER_METHOD.match(self._opening):  # it reads no request that has a body
                page = plain_http.WRONG_METHOD
            self._core.writes.insert(0, page.head() + cast(bytes, page.body))
        super()._on_bad_handshake(error)

    def _send_page(self, page: Page, *, with_body: bool) -> None:
        if with_body and isinstance(page.body, LargeFile):
            if len(self._listener.downloads) < plain_http.MAX_DOWNLOADS:
                self._listener.downloads.add(self)
            else:
                page = plain_http.TOO_MANY_DOWNLOADS
        self._answer = Answer(self.transport, page, with_body=with_body)
        self._end(Closure(CloseCode.NORMAL, "a plain HTTP request was answered"))

    def _end(self, closure: Closure) -> None:
        if self.closure is None:
            self._deadline_s = self._listener.now_s() + self._limits.close_s
            if self in self._listener.links:
                self._listener.pending[self] = None
        super()._end(closure)


_HTTP_STATUS: dict[int, HTTPStatus] = {
    CloseCode.GOING_AWAY: HTTPStatus.SERVICE_UNAVAILABLE,
    CloseCode.RESTARTING: HTTPStatus.SERVICE_UNAVAILABLE,
    CloseCode.SERVER_FULL: HTTPStatus.SERVICE_UNAVAILABLE,
    CloseCode.HANDSHAKE_TIMEOUT: HTTPStatus.REQUEST_TIMEOUT,
    CloseCode.TOO_BIG: HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
    CloseCode.ADDRESS_CAPPED: HTTPStatus.TOO_MANY_REQUESTS,
    CloseCode.BAD_ORIGIN: HTTPStatus.FORBIDDEN,
}
