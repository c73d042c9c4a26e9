"""The in-memory transport."""

import asyncio

from netcore.memory import MemoryNetwork


class End(asyncio.Protocol):
    def __init__(self, on_data=None):
        self.got = []
        self._on_data = on_data

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        if self._on_data is not None:
            self._on_data(self, data)
        self.got.append(data)

    def eof_received(self):
        self.got.append("eof")

    def connection_lost(self, exc):
        self.got.append("lost")


def pipe(on_data=None):
    network, near, far = MemoryNetwork(), End(), End(on_data)
    network.connect(near, far)
    return network, near, far


def test_nothing_moves_until_delivery_and_then_answers_move_too():
    network, near, far = pipe(lambda end, data: end.transport.write(data.upper()))
    near.transport.write(b"a")
    near.transport.write(b"b")
    assert far.got == []
    network.deliver()
    assert (far.got, near.got) == ([b"a", b"b"], [b"A", b"B"])


def test_what_a_paused_reader_leaves_is_the_writers_buffer():
    network, near, far = pipe()
    far.transport.pause_reading()
    near.transport.write(b"abc")
    network.deliver()
    assert (far.got, near.transport.get_write_buffer_size()) == ([], 3)
    far.transport.resume_reading()
    network.deliver()
    assert (far.got, near.transport.get_write_buffer_size()) == ([b"abc"], 0)


def test_a_close_follows_what_was_written_and_each_end_hears_of_it_once():
    network, near, far = pipe()
    near.transport.write(b"last")
    near.transport.close()
    near.transport.write(b"too late")
    network.deliver()
    near.transport.abort()
    far.transport.resume_reading()
    network.deliver()
    assert (near.got, far.got) == (["lost"], [b"last", "eof", "lost"])


def test_a_delivery_from_inside_a_protocol_keeps_the_order():
    network, near, far = pipe(lambda end, data: network.deliver())
    near.transport.write(b"a")
    near.transport.write(b"b")
    network.deliver()
    assert far.got == [b"a", b"b"]
