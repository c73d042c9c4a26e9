"""Taking an address, with an error that says why not."""

import asyncio
import contextlib
import errno
from collections.abc import Callable, Iterator

_BACKLOG = 4096


class CannotListen(OSError):
    """The address is taken, or is not this machine's to use."""


@contextlib.contextmanager
def explaining(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CannotListen(
                f"port {port} is in use on {host}. Stop what is using it, or choose another."
            ) from None
        raise CannotListen(f"cannot listen on {host}:{port}: {error.strerror or error}") from None


async def bind(
    new_protocol: Callable[[], asyncio.BaseProtocol], host: str, port: int, *, start: bool
) -> asyncio.Server:
    with explaining(host, port):
        return await asyncio.get_running_loop().create_server(
            new_protocol, host, port, backlog=_BACKLOG, start_serving=start
        )
