"""Where a client is: its address, the network that counts as one client, and proxies between."""

import functools
import ipaddress
from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

LOOPBACK = ("127.0.0.0/8", "::1")
_HOUSEHOLD_BITS = 64  # whoever has one IPv6 address usually has its whole /64


def parse_address(text: str) -> Address:
    address = ipaddress.ip_address(text.partition("%")[0])
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


def parse_network(text: object) -> Network:
    try:
        if not isinstance(text, str):
            raise ValueError
        text = text.strip()
        return ipaddress.ip_network(text if "/" in text else parse_address(text), strict=False)
    except ValueError:
        raise ValueError(
            f"{text!r} is not an address or a network; they look like 192.0.2.7 and 192.0.2.0/24"
        ) from None


@functools.lru_cache(maxsize=1024)  # so that an address's attempts of the last minute share one
def household_of(address: Address) -> Network:
    """What counts as one address."""
    bits = _HOUSEHOLD_BITS if address.version == 6 else address.max_prefixlen
    return ipaddress.ip_network((address, bits), strict=False)


def is_among(address: Address, networks: Iterable[Network]) -> bool:
    return any(address in network for network in networks)


def is_loopback(host: str) -> bool:
    """No other name is looked up, since what it stands for can change."""
    try:
        return parse_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def behind(proxy: Address, forwarded_for: Sequence[str], trusted: Sequence[Network]) -> Address:
    """Each proxy appends whom it heard from, so only the entries at the right can be believed."""
    address = proxy
    for hop in reversed(",".join(forwarded_for).split(",") if forwarded_for else []):
        address = parse_address(_without_port(hop.strip()))
        if not is_among(address, trusted):
            break
    return address


def _without_port(hop: str) -> str:
    if hop.startswith("["):
        return hop[1:].partition("]")[0]
    return hop.partition(":")[0] if hop.count(":") == 1 else hop
