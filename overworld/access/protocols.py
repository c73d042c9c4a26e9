"""What a listening socket gives each new connection to."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from overworld.server.host import Host


def protocol_maker(host: "Host") -> Callable[[], asyncio.Protocol]:
    access = host.gate.access
    if access.tls_cert_file is None:
        return host.new_link
    from overworld.access.tls import Certificate, TlsConnection

    certificate = Certificate(access.tls_cert_file, access.tls_key_file)
    return lambda: TlsConnection(host.new_link(), certificate.context())
