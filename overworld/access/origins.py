"""Which web pages may open a link. A browser names the page's origin, and a page cannot lie."""

import re
from collections.abc import Sequence

from overworld.access.addresses import is_loopback

_ORIGIN = re.compile(r"([a-z][a-z\d+.-]*)://((?:\*\.)?[\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}
_ANY, _NO_SITE = "*", "null"


def _parts(origin: str) -> tuple[str, str, str] | None:
    if (found := _ORIGIN.fullmatch(origin.strip().lower())) is None:
        return None
    scheme, host, port = found.groups("")
    return scheme, host, "" if port == _USUAL_PORTS.get(scheme) else port


def check_origin(origin: object) -> None:
    is_text = isinstance(origin, str) and origin.isascii()
    if origin not in (_ANY, _NO_SITE) and not (is_text and _parts(str(origin))):
        raise ValueError(
            f"{origin!r} is not an origin; one looks like https://example.com, in ASCII and with "
            "no path"
        )


class Origins:
    """A private server takes no name for its own, since any site can point one at 127.0.0.1."""

    def __init__(self, listed: Sequence[str], *, is_private: bool) -> None:
        self._listed = listed
        self._sites = [parts for parts in map(_parts, listed) if parts is not None]
        self._is_private = is_private

    def allow(self, origin: str, host_header: str) -> bool:
        if _ANY in self._listed or origin in self._listed:
            return True
        if (parts := _parts(origin)) is None:
            return False
        scheme, host, port = parts
        is_local = is_loopback(host.strip("[]")) or host.endswith(".localhost")
        if is_local and (self._is_private or not self._listed):
            return True
        if not self._is_private and parts == _parts(f"{scheme}://{host_header}"):
            return True
        return any(
            (scheme, port) == (its_scheme, its_port)
            and (host == its_host or (its_host[0] == "*" and host.endswith(its_host[1:])))
            for its_scheme, its_host, its_port in self._sites
        )
