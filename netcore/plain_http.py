"""Plain HTTP on the game's port: one request and one answer for each connection."""

import asyncio
import contextlib
import email.utils
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path

from websockets.datastructures import Headers
from websockets.http11 import Response

CHUNK_BYTES = 65_536
MAX_DOWNLOADS = 128  # answers of more than one chunk, at a time
STALLED_DOWNLOAD_S = 30.0
METHODS = ("GET", "HEAD")


@dataclass(frozen=True)
class LargeFile:
    """A body that is read as it is sent."""

    path: Path
    size_bytes: int

    def __len__(self) -> int:
        return self.size_bytes

    def read(self, at: int) -> bytes:
        with self.path.open("rb") as file:
            file.seek(at)
            return file.read(min(CHUNK_BYTES, self.size_bytes - at))


@dataclass(frozen=True)
class Page:
    """The answer to a plain HTTP request."""

    status: HTTPStatus
    body: bytes | LargeFile = b""
    content_type: str = "text/plain; charset=utf-8"
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def saying(cls, status: HTTPStatus, sentence: str, **headers: str) -> "Page":
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return cls(status, f"{sentence}\n".encode(errors="replace"), headers=named)

    def head(self) -> bytes:
        headers = Headers(Date=email.utils.formatdate(usegmt=True), Connection="close")
        if self.status is not HTTPStatus.NOT_MODIFIED:
            headers["Content-Length"] = str(len(self.body))
            headers["Content-Type"] = self.content_type
        headers.update({"X-Content-Type-Options": "nosniff", **self.headers})
        return Response(self.status.value, self.status.phrase, headers).serialize()


WRONG_METHOD = Page.saying(
    HTTPStatus.METHOD_NOT_ALLOWED, "This server answers GET and HEAD.", Allow=", ".join(METHODS)
)
TOO_MANY_DOWNLOADS = Page.saying(
    HTTPStatus.SERVICE_UNAVAILABLE,
    f"The server is sending {MAX_DOWNLOADS} large files already.",
    Retry_After="1",
)


class Answer:
    """Sends one page, and then ends the connection.

    A large file goes a chunk at a time, each read off the event loop and only once the one before
    has left, so neither a slow disk nor a slow reader costs a tick its time or the server memory.
    """

    def __init__(self, transport: asyncio.Transport, page: Page, *, with_body: bool) -> None:
        self._transport = transport
        self._written_bytes = self._gone_bytes = 0
        self._has_room = asyncio.Event()
        self._sending: asyncio.Task[None] | None = None
        body = page.body if with_body else b""
        if isinstance(body, LargeFile):
            self._write(page.head())
            self._sending = asyncio.get_running_loop().create_task(self._send(body))
        else:
            self._write(page.head() + body)
            self._finish()

    @property
    def is_downloading(self) -> bool:
        return self._sending is not None and not self._sending.done()

    @property
    def is_sent(self) -> bool:
        return not self.is_downloading and not self._transport.get_write_buffer_size()

    def has_advanced(self) -> bool:
        """Whether any bytes have left since the last call."""
        before = self._gone_bytes
        self._gone_bytes = self._written_bytes - self._transport.get_write_buffer_size()
        return self._gone_bytes > before

    def resume(self) -> None:
        self._has_room.set()

    def cancel(self) -> None:
        if self._sending is not None:
            self._sending.cancel()

    async def _send(self, file: LargeFile) -> None:
        # Left alone, the kernel takes megabytes at once, and a slow reader looks like a dead one.
        with contextlib.suppress(AttributeError, OSError):
            self._transport.get_extra_info("socket").setsockopt(
                socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, CHUNK_BYTES
            )
        at = 0
        while at < file.size_bytes:
            try:
                chunk = await asyncio.to_thread(file.read, at)
            except OSError:
                chunk = b""
            if not chunk or self._transport.is_closing():
                self._transport.abort()  # short of its Content-Length, so the reader knows
                return
            at += len(chunk)
            self._has_room.clear()
            self._write(chunk)
            if self._transport.get_write_buffer_size():
                await self._has_room.wait()
        self._finish()

    def _write(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._written_bytes += len(data)
            self._transport.write(data)

    def _finish(self) -> None:
        # Half a close: a full one with unread bytes would reset the connection.
        if not self._transport.is_closing():
            try:
                self._transport.write_eof()
            except OSError:
                self._transport.abort()
