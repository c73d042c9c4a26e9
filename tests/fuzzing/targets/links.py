"""What a server reads from a link before a world sees any of it."""

import itertools
import socket
import struct

import numpy as np
import rawclient
from fuzzing import farm
from fuzzing.mutating import change_bytes, text_changer
from fuzzing.target import Nowhere, Target, refused
from websockets.client import ClientProtocol
from websockets.protocol import State
from websockets.server import ServerProtocol

import overworld as ow
from netcore.client_link import ClientLink
from netcore.closing import PeerFault
from netcore.framing import FrameBatch
from netcore.handshake import Hello, Inquiry
from netcore.link import CORE_LOG
from netcore.reports import Report
from netcore.server_link import Listener, ServerLink
from overworld.server.socket_kernels import READ_BYTES
from overworld.server.switchboard import Switchboard
from replication.netobjects import inputs
from replication.netobjects.input_kernels import CLAMPED
from replication.netobjects.seats import Seats

INPUT = b"\2\1\0\1\0" + bytes([9, 2, 4, 0, 0xC8, 1])
_UNMASKED, _LIES, _RAW, _CUTS, _JOINS = (1 << bit for bit in range(5))


def reads_of(case, *, is_masked=True):
    """A part is a byte of flags, a frame's first byte, and its payload."""
    reads = []
    for part in case:
        flags, first = part[:2].ljust(2, b"\0")
        payload = part[2:]
        size = int.from_bytes(payload[:8], "little") if flags & _LIES else len(payload)
        mask = bytes(4) if is_masked != bool(flags & _UNMASKED) else b""
        data = payload if flags & _RAW else rawclient.frame(b"", first, mask, size) + payload
        if flags & _JOINS and reads:
            data = reads.pop() + data
        cut = (flags >> 5) * 2 + 1 if flags & _CUTS else 0
        reads += filter(None, [data[:cut], data[cut:]])
    return reads


class Frames(Target):
    """Either end of a link, by whether the first part has an even length."""

    watched = ("netcore.link", "netcore.framing", "netcore.server_link", "netcore.client_link")
    change_part = staticmethod(change_bytes)
    seeds = tuple(
        [b"\0\x82" + INPUT + odd, *rest]
        for odd in (b"", b"\0")
        for rest in (
            [b"\0\x82" + bytes(130)],
            [b"\x28\x02ab", b"\0\x89ping", b"\x10\x80cd"],
            [b"\x10\x8a1234", b"\0\x88\x03\xe8bye"],
        )
    )

    def __init__(self):
        self._listener = Listener(ow.Limits(message_bytes=512), float, None)
        self._batch = FrameBatch()

    def on_message(self, message):
        assert type(message) is bytes

    def on_close(self, closure):
        assert closure.label

    def run(self, case):
        if is_server := len(case[0]) % 2 == 1:
            link = ServerLink(self._listener, self)
            link._core = ServerProtocol(state=State.OPEN, max_size=512, logger=CORE_LOG)
            link.admit(self._batch, 1)
        else:
            link = ClientLink("ws://fuzz", self, b"")
            link._core = ClientProtocol(link.uri, state=State.OPEN, logger=CORE_LOG)
        link.transport, link.is_connected = Nowhere(), True
        for data in reads_of(case, is_masked=is_server):
            link.data_received(data)
        is_taken = link.closure is None or link.closure.by_peer
        link.connection_lost(None)
        assert all(len(frame) == 6 + frame[1] - 0x80 for frame in self._batch.frames)
        self._batch.clear()
        return is_taken


class Sockets(Target):
    """The kernel that reads a world's sockets, and what it then hands to the one for inputs."""

    watched = ("overworld.server.switchboard",)
    change_part = staticmethod(change_bytes)
    seeds = ([b"\0\x82" + INPUT] * 2, [b"\x10\x82" + INPUT] * 15 + [b"\0\x89ping"])

    def __init__(self):
        self._board, self._pairs = Switchboard(5), [socket.socketpair(), socket.socketpair()]
        self._inputs, self._others = Inputs(), []
        for seat, (near, _) in enumerate(self._pairs):
            self._board.plug(self, seat, near.fileno())
            self._board.permit(seat, True, False)

    def data_received(self, data):
        self._others.append(data)

    def run(self, case):
        sent = [data[:READ_BYTES] for data in reads_of(case)[:2]]
        for (_, far), data in zip(self._pairs, sent, strict=False):
            far.send(data)
        self._others.clear()
        data, sizes, seats = self._board.read()
        frames = data[: sizes.sum()].tobytes()
        assert frames + b"".join(self._others) in (b"".join(sent), b"".join(sent[::-1]))
        self._inputs.reset().decode(data, sizes, seats, 1)
        return bool(frames)

    def close(self):
        for end in itertools.chain(*self._pairs):
            end.close()


class Requests(Target):
    """Plain HTTP and the upgrade, on a whole host."""

    watched = ("netcore.server_link", "overworld.server.pages", "overworld.server.folder")
    watched += ("overworld.access.porch", "overworld.server.asset_desk")
    _WORDS = "..", "/", "%2e", "%00", "%ff", "\\", "?", ":", ",", "\r\n", "[", "]", "*", "é", '"'
    change_part = staticmethod(text_changer([*_WORDS, "HEAD", "POST", "Origin", "a" * 300]))

    def __init__(self):
        self._host = ow.Simulation(farm.game)._host
        paths = ["/healthz", "/overworld/index.js?v=1", f"/overworld/assets/{'0' * 32}"]
        headers = b'Host: a:1\r\nIf-None-Match: "x", W/"y"\r\nX-Forwarded-For: 10.0.0.1\r\n\r\n'
        self.seeds = [[f"HEAD {path} HTTP/1.1\r\n".encode(), headers] for path in paths]
        self.seeds += [[rawclient.UPGRADE[:-2], b"Origin: http://localhost\r\n\r\n"]]

    def run(self, case):
        link = self._host.new_link()
        link.connection_made(Nowhere())
        for data in case:
            link.data_received(data)
        is_taken = link.closure is None or link.closure.code == 1000
        link.connection_lost(None)
        return is_taken


class Greetings(Target):
    watched = ("netcore.handshake", "netcore.reports", "netcore.messages")
    _MATCH = Hello("é", match={"a": 1.5}, create={"b": "c"}, label="x", listed=False, token="t")
    seeds = tuple(
        [each.pack()]
        for each in (
            _MATCH,
            Hello("ann", "main", True, True, True, b"secret", redirects=1),
            Hello(code="ABC", spectate=True),
            Inquiry({"a": True}, 7, "t"),
            Report("phone", 16.5, 40, 1, "oops"),
        )
    )

    def run(self, case):
        reader = {b"\7": Inquiry, b"\x08": Report}.get(case[0][:1], Hello)
        try:
            reader.unpack(case[0])
        except PeerFault as fault:
            return refused(fault)
        return True


class Inputs(Target):
    watched = ("replication.netobjects.inputs",)
    change_part = staticmethod(change_bytes)
    seeds = ([INPUT], [INPUT + b"\x40\0", b"\2\2\0", b"\2\2\0\2\0" + bytes(5)])

    def __init__(self):
        self._seats = Seats(ow.Limits(), 20)
        self._inputs = inputs.Inputs(farm.Pad, self._seats, 2, 20)
        self._inputs.reset(seat := self._seats.take())
        record = self._seats.records[seat]
        record["linked"], record["sent_snapshots"], record["sent_tick"] = True, 3, 9
        self._bytes = self._seats.records.view(np.uint8)
        self._fresh, self._batch = self._bytes.copy(), FrameBatch()

    def reset(self):
        self._bytes[:] = self._fresh
        return self._inputs

    def run(self, case):
        self.reset()
        for message in case:
            self._batch.add_message(1, message)
        faults = self._inputs.receive(self._batch, 1)
        if self._inputs.take():
            aim, fire, gear, stance, x = struct.unpack(
                "dqqqd", self._inputs._cells[0, :5, 1].tobytes()
            )
            assert (abs(aim) < 3.15, abs(x) <= 1, -1 <= gear <= 5) == (True, True, True)
            assert {fire, stance} <= {0, 1}
        return all(fault == CLAMPED for _, fault in faults)
