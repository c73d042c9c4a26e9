"""However a byte stream is cut, a link reads from it just what stock `websockets` does."""

import asyncio
import itertools
import random
from collections import Counter

import pytest
import rawclient as raw
from websockets.frames import Opcode
from websockets.protocol import Protocol, Side
from websockets.server import ServerProtocol

from netcore.client_link import ClientLink
from netcore.framing import FrameBatch, payload_of
from netcore.limits import Limits
from netcore.messages import Kind
from netcore.server_link import Listener, ServerLink

MESSAGE_BYTES = 70_000
NOT_BINARY = 1003


class Recorder(asyncio.Transport):
    """A link's transport and its receiver."""

    def __init__(self):
        super().__init__()
        self.batch = FrameBatch()
        self.messages = []
        self.written = b""
        self.code = None
        self.short_paths = 0

    def take_batch(self):
        self.short_paths += len(self.batch.frames)
        inputs = [payload_of(frame, 0, 6, len(frame) - 6) for frame in self.batch.frames]
        assert all(message[0] == Kind.INPUT for message in inputs)
        self.messages += inputs
        self.batch.clear()

    def on_message(self, message):
        self.messages.append(message)

    def on_close(self, closure):
        assert self.code is None
        self.code = closure.code

    def write(self, data):
        self.written += data

    def is_closing(self):
        return False

    def can_write_eof(self):
        return True

    def write_eof(self):
        pass

    def set_write_buffer_limits(self, high=None, low=None):
        pass


def random_pieces(rng, *, masked):
    """Frames, and parts of frames, that a read may well start or end at."""

    def frame(payload, first=0x82, masked=masked, size=None):
        return raw.frame(payload, first, rng.randbytes(4) if masked else b"", size)

    def an_input():
        return b"\x02" + rng.randbytes(rng.choice([0, 2, 6, 124, 125]))

    def fragmented():
        yield frame(an_input(), 0x02)
        for _ in range(rng.randrange(3)):
            yield rng.choice([frame(b"ping", 0x89), frame(an_input(), 0x00), frame(b"", 0x00)])
        yield frame(an_input(), 0x82 if rng.random() < 0.1 else 0x80)

    def disguised():
        """One frame in two pieces, of which one looks on its own like a whole input frame."""
        inner = frame(b"\x02")
        if not masked:
            return [frame(inner)[:2], inner]
        long = raw.frame(bytes(300), mask=b"\0\0\3\0")
        in_payload = [raw.frame(inner, mask=bytes(4))[:6], inner]
        return rng.choice([in_payload, [b"\x82", inner], [long[:132], long[132:]]])

    def bad():
        return rng.choice(
            [
                frame(an_input(), masked=not masked),
                frame(an_input(), 0xC2),
                frame(an_input(), 0x83),
                frame(an_input(), 0x80),
                frame(b"text", 0x81),
                frame(bytes(126), 0x89),
                frame(b"", 0x09),
                frame(b"\x03\xe8bye", 0x88),
                frame(b"\x03\xe8\xff", 0x88),
                frame(b"", size=2**40),
                frame(b"\x02ab")[:-1],
                rng.randbytes(9),
            ]
        )

    makers = {
        lambda: [frame(an_input())]: 40,
        lambda: [frame(raw.command(1, "Name", {"a": rng.randbytes(rng.randrange(200))}))]: 10,
        lambda: [frame(b"")]: 2,
        lambda: [frame(rng.randbytes(4), rng.choice([0x89, 0x8A]))]: 8,
        lambda: [frame(bytes(rng.choice([65_535, 65_536, MESSAGE_BYTES + 1])))]: 0.4,
        fragmented: 8,
        disguised: 5,
        lambda: [bad()]: 2,
    }
    chosen = rng.choices(list(makers), list(makers.values()), k=30)
    return [piece for make in chosen for piece in make()]


def random_reads(rng, pieces):
    stream, cuts, at = b"".join(pieces), {0}, 0
    for piece in pieces:
        if rng.random() < 0.25:
            cuts.update(at + rng.randrange(min(len(piece), most)) for most in (12, 10**6))
        at += len(piece)
        if rng.random() < 0.8:
            cuts.add(at)
    cuts = sorted(cuts | {len(stream)})
    return [stream[start:end] for start, end in itertools.pairwise(cuts)]


def slow_twin(side, stream, max_size):
    """The messages, the pongs sent and the close code, by `websockets` alone."""
    core, messages, pongs, parts = Protocol(side, max_size=max_size), [], [], b""
    core.receive_data(stream)
    for frame in core.events_received():
        if frame.opcode is Opcode.TEXT:
            return messages, pongs, NOT_BINARY
        if frame.opcode is Opcode.PING:
            pongs.append(frame.data)
        elif frame.opcode in (Opcode.BINARY, Opcode.CONT):
            parts += frame.data
            if frame.fin:
                messages.append(parts)
                parts = b""
    close = core.close_rcvd or core.close_sent
    return messages, pongs, close and close.code


def pongs_in(written, reader_side):
    core = Protocol(reader_side)
    core.receive_data(written.partition(b"\r\n\r\n")[2])
    return [frame.data for frame in core.events_received() if frame.opcode is Opcode.PONG]


def server_end(recorder):
    limits = Limits(message_bytes=MESSAGE_BYTES, bytes_per_s=10**9)
    link = ServerLink(Listener(limits, lambda: 0.0, None), recorder)
    link.connection_made(recorder)
    link.admit(recorder.batch, 1)
    return link, raw.UPGRADE, MESSAGE_BYTES


def client_end(recorder):
    link, core = ClientLink("ws://test", recorder, b"hello"), ServerProtocol()
    link.connection_made(recorder)
    core.receive_data(recorder.written)
    return link, core.accept(core.events_received()[0]).serialize(), 2**26


@pytest.mark.parametrize("side", Side, ids=lambda side: side.name)
def test_the_short_path_and_stock_websockets_agree(side):
    is_server, codes, short_paths = side is Side.SERVER, Counter(), 0
    for seed in range(400):
        rng, recorder = random.Random(seed), Recorder()
        link, handshake, max_size = (server_end if is_server else client_end)(recorder)
        pieces = random_pieces(rng, masked=is_server)
        for data in random_reads(rng, [handshake, *pieces]):
            link.data_received(data)
            recorder.take_batch()
        pongs = pongs_in(recorder.written, Side.CLIENT if is_server else Side.SERVER)
        expected = slow_twin(side, b"".join(pieces), max_size)
        assert (recorder.messages, pongs, recorder.code) == expected, f"seed {seed}"
        codes[recorder.code] += 1
        short_paths += recorder.short_paths
    assert codes.keys() >= {None, 1000, 1002, 1003, 1007, 1009}
    assert short_paths > 500 or not is_server


def test_a_close_between_fragments_is_answered_with_its_own_code():
    recorder = Recorder()
    link = ServerLink(Listener(Limits(), float, None), recorder)
    link.connection_made(recorder)
    frames = raw.frame(b"half", 0x02), raw.frame(b"\x03\xe8", 0x88), raw.frame(b"rest", 0x80)
    link.data_received(raw.UPGRADE + b"".join(frames))
    assert recorder.written.endswith(b"\x88\x02\x03\xe8")
    assert (recorder.code, recorder.messages) == (1000, [])
