"""A server link's allowances and deadlines, in virtual time."""

import asyncio

import pytest
import rawclient as raw

from netcore.client_link import ClientLink
from netcore.closing import CloseCode
from netcore.framing import FrameBatch
from netcore.limits import Limits
from netcore.memory import MemoryNetwork
from netcore.server_link import Listener, ServerLink


class Ignorer:
    def on_message(self, message):
        pass

    def on_close(self, closure):
        pass


class Pair:
    """A client and a server link, past their handshake."""

    def __init__(self, **limits):
        self.now_s = 0.0
        self.network, self.batch = MemoryNetwork(), FrameBatch()
        self.listener = Listener(Limits(**limits), lambda: self.now_s, None)
        self.server = ServerLink(self.listener, Ignorer())
        self.client = ClientLink("ws://test", Ignorer(), b"hello")
        self.network.connect(self.client, self.server)
        self.network.deliver()
        self.server.end_handshake()
        self.server.admit(self.batch, 1)
        self.network.deliver()

    def run(self, seconds, inputs_per_watch=0):
        for _ in range(round(seconds * 4)):
            self.now_s += 0.25
            self.server.watch(self.now_s)
            self.send_inputs(inputs_per_watch)

    def send_inputs(self, count):
        for _ in range(count):
            self.client.send(raw.ack(0))
        self.network.deliver()


def test_a_client_at_the_allowed_rate_stays_and_a_faster_one_goes():
    pair = Pair(messages_per_s=41, burst_s=1)
    pair.run(60, inputs_per_watch=10)
    assert pair.server.closure is None
    pair.run(15, inputs_per_watch=11)
    assert pair.client.closure.code == CloseCode.FLOOD


def test_a_quiet_spell_saves_up_one_burst_and_no_more():
    pair = Pair(messages_per_s=10, burst_s=2, keepalive_s=1000, silence_s=1000)
    pair.run(60)
    pair.send_inputs(100)
    assert len(pair.batch.frames) == 20


def test_a_stall_of_the_server_is_held_against_no_client():
    pair = Pair(messages_per_s=40)
    pair.now_s += 60
    pair.server.watch(pair.now_s)
    pair.send_inputs(60 * 20)
    pair.run(5)
    assert pair.server.closure is None
    assert len(pair.batch.frames) == 60 * 20


def test_a_stall_of_the_server_does_not_time_out_a_handshake():
    link = ServerLink(Listener(Limits(), lambda: 0.0, None), Ignorer())
    link.watch(60)
    assert link.closure is None
    for quarter in range(40):
        link.watch(60 + quarter / 4)
    assert link.closure.code == CloseCode.HANDSHAKE_TIMEOUT


def test_a_round_trip_longer_than_the_keepalive_is_measured():
    pair = Pair(keepalive_s=1)
    pair.client.transport.pause_reading()
    pair.run(5)
    pair.client.transport.resume_reading()
    pair.network.deliver()
    assert pair.server.round_trip.seconds == pytest.approx(4 / 8)


def test_a_pong_that_is_not_the_echo_proves_nothing():
    pair = Pair(keepalive_s=1, unacked_s=2)
    pair.client.transport.pause_reading()
    for guess in range(20):
        pair.client.transport.write(raw.frame(b"%x" % guess, first=0x8A))
        pair.run(0.25)
    assert pair.server.closure.code == CloseCode.NOT_READING


def test_a_closed_link_stops_reading_a_peer_that_goes_on_and_is_cut_at_the_deadline():
    pair = Pair(bytes_per_s=100, close_s=2)
    pair.client.transport.pause_reading()
    pair.server.close(CloseCode.KICKED, "go")
    for _ in range(10):
        pair.client.transport.write(bytes(100))
    pair.run(1.75)
    assert pair.client.transport.get_write_buffer_size() >= 600
    assert pair.server in pair.listener.links
    pair.run(0.25)
    assert pair.server.transport.is_closing()
    assert not pair.listener.links
    assert not pair.listener.pending


def test_a_stream_that_ends_inside_a_frame_says_so():
    pair = Pair()
    pair.client.transport.write(raw.frame(bytes(50))[:20])
    pair.client.transport.write_eof()
    pair.network.deliver()
    assert pair.server.closure.reason == "the connection was lost in the middle of a frame"


def test_a_link_that_is_evicted_before_its_connection_is_made_still_says_why():
    class Reader(asyncio.Protocol):
        data = b""

        def data_received(self, data):
            self.data += data

    listener, network = Listener(Limits(pending_links=1), lambda: 0.0, None), MemoryNetwork()
    first, second = ServerLink(listener, Ignorer()), ServerLink(listener, Ignorer())
    network.connect(reader := Reader(), first)
    network.deliver()
    assert reader.data.startswith(b"HTTP/1.1 503")
    assert first.transport.is_closing()
    assert list(listener.links) == [second]


def test_a_long_reason_is_cut_between_characters():
    pair = Pair()
    pair.server.close(CloseCode.KICKED, "a" + "é" * 200)
    pair.network.deliver()
    assert pair.client.closure.reason == "a" + "é" * 59 + "..."
