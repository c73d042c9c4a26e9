"""A client made of the reference reader and bare WebSocket frames, joined to a Simulation."""

import asyncio
import struct

import msgpack
from twins import reference

UPGRADE = (
    b"GET / HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
MASK = b"\x37\xfa\x21\x3d"
BINARY, CLOSE = 0x82, 0x88


def masked_frame(message, first_byte=BINARY):
    assert len(message) <= 125
    payload = bytes(byte ^ MASK[n % 4] for n, byte in enumerate(message))
    return bytes([first_byte, 0x80 | len(message)]) + MASK + payload


class RawClient(asyncio.Protocol):
    """It sends nothing unless it is told to, so a test decides when it acknowledges."""

    def __init__(self, sim, name="ann", *, hello=None, **options):
        self.messages, self.snapshots, self.frame_sizes, self.audits = [], [], [], []
        self.welcome = self.close_code = None
        self.acknowledged = self._inputs = 0
        self._network, self._stream = sim._network, b""
        self._is_upgraded = False
        self._network.connect(self, sim._host.new_link())
        self.transport.write(UPGRADE)
        self._network.deliver()
        self.send(hello or b"\x01\x01\x00" + msgpack.packb({"name": name, **options}))
        sim._hosted.admit(1)
        self._network.deliver()
        if self.welcome:
            (self.session,) = (s for s in sim.world.sessions if s.id == self.welcome["session"])

    def send(self, message):
        self.transport.write(masked_frame(message))
        self._network.deliver()

    def acknowledge(self, number=None):
        self.acknowledged = len(self.snapshots) if number is None else number
        self.send(struct.pack("<BH", 2, self.acknowledged % 2**16))

    def send_input(self, **values):
        self.acknowledged, self._inputs = len(self.snapshots), self._inputs + 1
        message = struct.pack("<BHH", 2, self.acknowledged % 2**16, self._inputs % 2**16)
        for field in self.welcome["schema"]["input"]["fields"]:
            steps = reference.to_steps(field, values.get(field["name"], field["default"]))
            message += reference.varint(reference.zigzag(steps))
        self.send(message)

    def close(self):
        self.transport.write(masked_frame(struct.pack("!H", 1000), CLOSE))
        self._network.deliver()

    @property
    def mail(self):
        return [item for snapshot in self.snapshots for item in snapshot.mail[1:]]

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self._stream += data
        if not self._is_upgraded:
            response, _, self._stream = self._stream.partition(b"\r\n\r\n")
            assert response.startswith(b"HTTP/1.1 101")
            self._is_upgraded = True
        while self._stream:  # the server writes whole frames
            first_byte, size = self._stream[:2]
            start = {126: 4, 127: 10}.get(size, 2)
            if start > 2:
                size = int.from_bytes(self._stream[2:start])
                assert size >= (126 if start == 4 else 2**16), "a length is not in its least form"
            payload, self._stream = self._stream[start : start + size], self._stream[start + size :]
            assert len(payload) == size
            if first_byte == BINARY:
                self._on_message(payload, start + size)
            elif first_byte == CLOSE:
                self.close_code = int.from_bytes(payload[:2])

    def _on_message(self, message, frame_size):
        self.messages.append(message)
        if message[0] == 16:
            self.welcome = reference.unpack(message[1:])
            if "schema" in self.welcome:
                self.mirror = reference.Mirror(self.welcome["schema"])
        elif message[0] == 17:
            self.snapshots.append(self.mirror.apply(message))
            self.frame_sizes.append(frame_size)
        elif message[0] == 19:
            audit = reference.unpack(message[1:])
            self.audits.append(audit["digest"] == self.mirror.digest(audit["waiting"]))


def play(sim, clients, ticks):
    """Step, with every client keeping up."""
    for _ in range(ticks):
        for client in clients:
            client.acknowledge()
        sim.step()
