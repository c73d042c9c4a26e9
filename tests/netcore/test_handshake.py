"""The hello."""

import pytest
import rawclient as raw

from netcore.closing import CloseCode, PeerFault
from netcore.handshake import Hello


def test_a_hello_survives_the_wire():
    hello = Hello("Åsa", "match-1", audit=True)
    assert Hello.unpack(hello.pack()) == hello


def test_keys_from_a_newer_client_are_ignored():
    assert Hello.unpack(raw.hello(name="ann", colour="later")) == Hello("ann")


@pytest.mark.parametrize("version", [0, 2, 65_535])
def test_another_version_is_refused_before_the_rest_is_read(version):
    with pytest.raises(PeerFault, match=f"version 1, and the client speaks version {version}") as e:
        Hello.unpack(raw.hello(version)[:3] + b"\xc1 any format")
    assert e.value.code == CloseCode.WRONG_VERSION


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (b"\x01\x01", "must be a hello"),
        (b"\x02\x01\x00\x80", "must be a hello"),
        (b"\x01\x01\x00", "msgpack"),
        (b"\x01\x01\x00\x90", "must be a map"),
        (raw.hello(name=5), "name must be a str"),
        (raw.hello(name=""), "1 to 32"),
        (raw.hello(name="x" * 33), "1 to 32"),
        (raw.hello(name="\x1b[2J"), "control characters"),
        (raw.hello(world="x" * 65), "at most 64"),
        (raw.hello(audit=1), "audit must be a bool"),
    ],
)
def test_a_malformed_hello_is_the_peers_fault(message, words):
    with pytest.raises(PeerFault, match=words):
        Hello.unpack(message)
