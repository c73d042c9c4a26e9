"""TLS between a TCP transport and a link.

asyncio's own TLS hides a connection until its handshake is over, so no cap or deadline of the
server's could reach one that never ends. It also cannot half close, and keeps 256 KiB for each.
"""

import asyncio
import contextlib
import logging
import ssl
import time
from http import HTTPStatus
from pathlib import Path
from typing import Any, cast

from netcore.plain_http import Page
from overworld.access.policy import File

log = logging.getLogger("overworld")

RECHECK_S = 5.0
_RECORD_BYTES = 16_384
_HANDSHAKE_RECORD = 0x16
_NOT_TLS = Page.saying(HTTPStatus.BAD_REQUEST, "This port speaks TLS; use wss:// or https://.")


class Certificate:
    """Read again when its files change, so that a renewal needs no restart."""

    def __init__(self, cert_file: File, key_file: File | None) -> None:
        self._files = Path(cert_file), Path(key_file or cert_file)
        self._checked_s = time.monotonic()
        self._stamps = self._stamp()
        self._context = self._load()

    def context(self) -> ssl.SSLContext:
        if (now_s := time.monotonic()) - self._checked_s >= RECHECK_S:
            self._checked_s = now_s
            try:
                if (stamps := self._stamp()) != self._stamps:
                    self._stamps, self._context = stamps, self._load()
                    log.info("The TLS certificate was read again.")
            except ValueError as error:
                log.error("%s. The certificate from before stays in use.", error)
        return self._context

    def _stamp(self) -> list[tuple[int, int]]:
        try:
            return [(found.st_mtime_ns, found.st_ino) for found in map(Path.stat, self._files)]
        except OSError as error:
            raise ValueError(f"cannot read {error.filename}: {error.strerror}") from None

    def _load(self) -> ssl.SSLContext:
        cert, key = self._files

        def no_password() -> str:  # or OpenSSL would ask at the terminal
            raise ValueError(f"the TLS key in {key} has a password; give one without")

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        context.options |= ssl.OP_NO_RENEGOTIATION
        try:
            context.load_cert_chain(cert, key, no_password)
        except ssl.SSLError:
            raise ValueError(
                f"{cert} must hold a certificate chain, and {key} its private key, both as PEM"
            ) from None
        except OSError as error:
            raise ValueError(f"cannot read {cert} or {key}: {error.strerror}") from None
        return context


class TlsConnection(asyncio.Protocol, asyncio.Transport):
    """The protocol of a TCP transport, and the transport of a link."""

    def __init__(self, link: asyncio.Protocol, context: ssl.SSLContext) -> None:
        asyncio.Transport.__init__(self)
        self._link = link
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        self._has_begun = self._is_open = self._has_ended = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._tcp = cast(asyncio.Transport, transport)
        self._link.connection_made(self)

    def data_received(self, data: bytes) -> None:
        if self._has_ended:
            self._link.data_received(data)  # a closed link only counts what it is given
            return
        if not self._has_begun and data[0] != _HANDSHAKE_RECORD:
            self._tcp.write(_NOT_TLS.head() + cast(bytes, _NOT_TLS.body))
            self._tcp.close()
            return
        self._has_begun = True
        self._incoming.write(data)
        try:
            if not self._is_open:
                self._tls.do_handshake()
                self._is_open = True
            # A record at a time: an input has one to itself, and so takes the link's short path.
            while plain := self._tls.read(_RECORD_BYTES):
                self._link.data_received(plain)
                if self._has_ended:
                    return
            is_over = not self.eof_received()
        except ssl.SSLWantReadError:
            is_over = False
        except ssl.SSLError:
            is_over = True
        if self._outgoing.pending:
            self._flush()
        if is_over:
            self._tcp.abort()

    def eof_received(self) -> bool | None:
        return self._link.eof_received()

    def connection_lost(self, exc: Exception | None) -> None:
        self._link.connection_lost(exc)

    def resume_writing(self) -> None:
        self._link.resume_writing()

    def write(self, data: Any) -> None:
        if self._is_open and not self._has_ended:
            try:
                self._tls.write(data)
            except ssl.SSLError:
                self._tcp.abort()
            self._flush()

    def _flush(self) -> None:
        if not self._tcp.is_closing():
            self._tcp.write(self._outgoing.read())

    def can_write_eof(self) -> bool:
        return True

    def write_eof(self) -> None:
        if self._has_ended:
            return
        self._has_ended = True
        if self._is_open:
            with contextlib.suppress(ssl.SSLError):  # it would wait for the peer's own goodbye
                self._tls.unwrap()
            self._flush()
        if not self._tcp.is_closing():
            self._tcp.write_eof()

    def close(self) -> None:
        self._tcp.close()

    def abort(self) -> None:
        self._tcp.abort()

    def is_closing(self) -> bool:
        return self._tcp.is_closing()

    def pause_reading(self) -> None:
        self._tcp.pause_reading()

    def get_extra_info(self, name: str, default: Any = None) -> Any:
        return self._tcp.get_extra_info(name, default)

    def get_write_buffer_size(self) -> int:
        return self._tcp.get_write_buffer_size()

    def set_write_buffer_limits(self, high: int | None = None, low: int | None = None) -> None:
        self._tcp.set_write_buffer_limits(high, low)
