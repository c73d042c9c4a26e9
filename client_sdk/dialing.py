"""Opening and ending the TCP connection under a link."""

import asyncio
import os

from client_sdk.errors import Disconnected
from netcore.client_link import ClientLink
from netcore.closing import CloseCode

_GOODBYE_S = 2.0


async def dial(link: ClientLink) -> None:
    uri = link.uri
    try:
        await asyncio.get_running_loop().create_connection(
            lambda: link, uri.host, uri.port, ssl=uri.secure or None
        )
    except OSError as error:
        is_refused = isinstance(error, ConnectionRefusedError)
        cause = os.strerror(error.errno) if is_refused and error.errno else str(error)
        hint = " Is the server running?" if is_refused else ""
        raise Disconnected(f"cannot reach {uri.host}:{uri.port}: {cause}.{hint}") from None


async def hang_up(link: ClientLink) -> None:
    link.close(CloseCode.NORMAL, "the client left")
    if not hasattr(link, "transport"):
        return
    try:
        async with asyncio.timeout(_GOODBYE_S):
            while not link.transport.is_closing():  # noqa: ASYNC110 (a transport has no event)
                await asyncio.sleep(0.01)
    except TimeoutError:
        pass
    finally:
        link.abort()
