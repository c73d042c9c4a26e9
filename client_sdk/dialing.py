"""Opening and ending the TCP connections under a session's links."""

import asyncio
import contextlib
import os
import ssl
import time
from random import Random

from client_sdk.errors import Disconnected
from client_sdk.uplink import Uplink
from netcore.client_link import ClientLink
from netcore.closing import CloseCode
from netcore.faults import FaultyConnection, Link

_GOODBYE_S = 2.0


async def open_connection(
    link: ClientLink, protocol: asyncio.Protocol, trust: ssl.SSLContext | None = None
) -> None:
    uri = link.uri
    if trust is not None and not uri.secure:
        raise Disconnected("a CA file is for a wss:// address, and this one is ws://")
    try:
        await asyncio.get_running_loop().create_connection(
            lambda: protocol, uri.host, uri.port, ssl=trust or uri.secure or None
        )
    except asyncio.CancelledError:
        # uvloop drops a transport that it has handed over, tells nobody, and raises on a write.
        if link.is_connected:
            protocol.connection_lost(None)
        raise
    except ssl.SSLCertVerificationError as error:
        raise Disconnected(
            f"the certificate of {uri.host}:{uri.port} is refused: {error.verify_message}. "
            "To trust a private authority, give ca_file= or --ca-file."
        ) from None
    except OSError as error:
        is_refused = isinstance(error, ConnectionRefusedError)
        cause = os.strerror(error.errno) if is_refused and error.errno else str(error)
        hint = " Is the server running?" if is_refused else ""
        raise Disconnected(f"cannot reach {uri.host}:{uri.port}: {cause}.{hint}") from None


class Dialer:
    """Gives an uplink its sockets, behind `faults` if there are any."""

    def __init__(self, uplink: Uplink, faults: Link | None = None) -> None:
        self.faults = faults
        self._uplink = uplink
        self._attempt: asyncio.Task[None] | None = None
        uplink.redial = self._redial

    async def dial(self, link: ClientLink | None = None) -> None:
        link = link or self._uplink.link
        await self._uplink.show_token(link)
        protocol = link if self.faults is None else _behind(self.faults, link)
        await open_connection(link, protocol, self._uplink.credentials.trust)

    def _redial(self, link: ClientLink) -> None:
        self._attempt = asyncio.create_task(self._try(link))

    async def _try(self, link: ClientLink) -> None:
        try:
            async with asyncio.timeout(self._uplink.reconnect.attempt_s):
                if link.closure is None:
                    await self.dial(link)
        except (Disconnected, TimeoutError):
            link.close(CloseCode.LINK_LOST, f"{link.uri.host}:{link.uri.port} could not be reached")

    async def hang_up(self) -> None:
        self._uplink.leave()
        link = self._uplink.link
        if self._attempt is not None:
            self._attempt.cancel()
        if not link.is_connected:
            return
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_GOODBYE_S):
                    while not link.transport.is_closing():  # noqa: ASYNC110 (it has no event)
                        await asyncio.sleep(0.01)
        finally:
            link.abort()


def _behind(faults: Link, link: ClientLink) -> FaultyConnection:
    connection = FaultyConnection(link, faults, Random(), time.perf_counter)
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle | None = None
    timer_at_s = 0.0

    def pump() -> None:
        nonlocal timer
        timer = None
        connection.pump()

    def schedule() -> None:
        nonlocal timer, timer_at_s
        due_at_s = connection.due_at_s
        if due_at_s is not None and (timer is None or due_at_s < timer_at_s):
            if timer is not None:
                timer.cancel()
            timer_at_s = due_at_s
            timer = loop.call_later(max(due_at_s - time.perf_counter(), 0.001), pump)

    connection.on_waiting = schedule
    return connection
