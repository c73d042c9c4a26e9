"""The tick's own reading and writing of sockets."""

import random
import socket
import sys

import numpy as np
import pytest
import rawclient as raw
from socket_arena import closes, on_both_loops, serving, session_of, ticks_pass, until

import overworld as ow
from netcore.messages import PING, PONG, Kind
from overworld.server.plugged_link import PluggedLink
from overworld.server.socket_kernels import (
    MOST_FRAMES_A_READ,
    READ_BYTES,
    read_sockets,
    write_sockets,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the loop does it all")


def inputs_in(data):
    """The slow twin: the frames, if these bytes are small whole inputs and nothing else."""
    frames = []
    while data:
        if len(data) < 7 or data[0] != 0x82 or not 0x81 <= data[1] <= 0x80 + 125:
            return None
        size = 6 + data[1] - 0x80
        if size > len(data) or data[2] ^ data[6] != 2:
            return None
        frames.append(data[:size])
        data = data[size:]
    return frames


def some_bytes(rng):
    sizes = rng.choices([0, 4, 8, 124, 125], [9, 9, 9, 1, 1], k=rng.choice([0, 1, 1, 2, 5, 40]))
    data = bytearray(b"".join(raw.frame(b"\2" + rng.randbytes(size)) for size in sizes))
    if data and rng.random() < 0.3:
        data[rng.randrange(min(len(data), 20))] = rng.choice([0, 0x80, 0x82, 0x89, 0xFE, 0xFF])
    return bytes(data[: rng.randrange(len(data) + 1)] if rng.random() < 0.2 else data)


@pytest.fixture
def pairs():
    made = [socket.socketpair() for _ in range(3)]
    yield made
    for near, far in made:
        near.close()
        far.close()


def test_every_byte_read_is_an_input_or_is_handed_back(pairs):
    rng, seats = random.Random(1), len(pairs)
    data = np.zeros(seats * READ_BYTES, np.uint8)
    sizes, senders = np.zeros((2, seats * MOST_FRAMES_A_READ), np.int64)
    others = np.zeros((seats, 3), np.int64)
    for _ in range(2000):
        sent = [some_bytes(rng)[:READ_BYTES] for _ in pairs]
        for (_, far), some in zip(pairs, sent, strict=True):
            far.sendall(some)
        lines = np.array([[near.fileno(), 1, 1, 0] for near, _ in pairs])
        count, other_count = read_sockets(lines, data, sizes, senders, others)
        ends = np.cumsum(sizes[:count])
        frames = [(senders[n], bytes(data[ends[n] - sizes[n] : ends[n]])) for n in range(count)]
        wanted = list(map(inputs_in, sent))
        assert frames == [(seat, each) for seat in range(seats) for each in wanted[seat] or ()]
        assert [(seat, bytes(data[a:b])) for seat, a, b in others[:other_count]] == [
            (seat, sent[seat]) for seat in range(seats) if wanted[seat] is None
        ]
        assert lines[:, 3].tolist() == [len(each or ()) for each in wanted]


def test_a_full_or_broken_socket_leaves_its_bytes_and_holds_up_no_other(pairs):
    data = np.frombuffer(bytearray(random.Random(2).randbytes(4_000_000)), np.uint8)
    pairs[1][1].close()
    lines = np.array([[near.fileno(), 1, 1, 0] for near, _ in pairs])
    starts, ends = np.array([30, 10, 0, 20]), np.array([len(data), 20, 10, 30])
    unsent = np.zeros((4, 3), np.int64)
    count = write_sockets(lines, data, starts, ends, unsent)
    full, broken, unplugged = unsent[:count].tolist()
    assert (broken, unplugged) == ([1, 10, 20], [3, 20, 30])
    assert (full[0], full[2]) == (0, len(data))
    assert pairs[0][1].recv(len(data)) == bytes(data[30 : full[1]])
    assert pairs[2][1].recv(99) == bytes(data[:10])


def link_of(server, name):
    return server._host.worlds["default"].playing[session_of(server, name)._seat].link


@on_both_loops
async def test_an_input_alone_is_left_for_the_tick(monkeypatch):
    async with serving() as server, raw.player(server.url, name="ann") as client:
        link, session = link_of(server, "ann"), session_of(server, "ann")
        await until(lambda: link._wake_bytes > 1)
        monkeypatch.setattr(PluggedLink, "_read", None)
        records = server.world._engine.seats.records
        for number in range(1, 4):
            client.transport.write(raw.frame(raw.move(number, b"\0\0")))
            await until(lambda n=number: records["inputs_received"][session._seat] == n)
        assert link._board.frames_read(session._seat) == 3
        monkeypatch.undo()


@on_both_loops
async def test_a_ping_behind_an_input_is_answered_with_no_tick():
    async with serving() as server, raw.player(server.url, name="ann") as client:
        link, answers = link_of(server, "ann"), []
        await until(lambda: link._wake_bytes > 1)
        server._scheduler.stop()
        link.send = answers.append
        client.transport.write(raw.frame(raw.move(1)) + raw.frame(PING.pack(Kind.PING, 1.5)))
        await until(lambda: answers)
        assert PONG.unpack(answers[0])[:2] == (Kind.PONG, 1.5)


@on_both_loops
async def test_a_frame_that_is_split_across_ticks_arrives_whole():
    async with serving() as server, raw.player(server.url, name="ann") as client:
        link, seat = link_of(server, "ann"), session_of(server, "ann")._seat
        await until(lambda: link._wake_bytes > 1)
        stream = b"".join(raw.frame(raw.move(number, b"\0\0")) for number in (1, 2, 3))
        for piece in stream[:5], stream[5:20], stream[20:26], stream[26:]:
            client.transport.write(piece)
            await ticks_pass(server.world, 2)
        await until(lambda: server.world._engine.seats.records["inputs_received"][seat] == 3)
        assert not closes(server)


@on_both_loops
async def test_what_the_tick_reads_counts_against_the_allowance():
    async with (
        serving(messages_per_s=1, burst_s=0.5) as server,
        raw.player(server.url, name="hog") as client,
    ):
        link = link_of(server, "hog")
        await until(lambda: link._wake_bytes > 1)
        for _ in range(200):  # two a tick, which is too few bytes to wake the loop
            if link.closure is None:
                client.transport.write(2 * raw.frame(raw.ack(0)))
                await ticks_pass(server.world, 1)
        assert closes(server) == {"flood": 1}


@on_both_loops
async def test_a_descriptor_leaves_the_switchboard_with_its_link():
    async with serving() as server:
        board = server._host.worlds["default"].switchboard
        async with raw.player(server.url, name="ann") as client:
            assert list(board.links.values()) == [link_of(server, "ann")]
            client.transport.abort()
            await until(lambda: not server._host.listener.links)
        assert session_of(server, "ann") is not None
        assert not board._lines.any()
        async with ow.connect(server.url, name="bob") as bob:
            await ticks_pass(server.world, 3)
            assert await bob.command("Double", {"value": 2}) == 4
