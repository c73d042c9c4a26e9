"""Clients that stop reading, or stop speaking."""

import socket

import rawclient as raw
from socket_arena import (
    NOISE_BYTES,
    TICK_HZ,
    closes,
    on_both_loops,
    serving,
    serving_an_honest_player,
    session_of,
    ticks_pass,
    until,
)

import overworld as ow


def link_of(server, name):
    return server._host.worlds["default"].playing[session_of(server, name)._seat].link


def stop_reading(server, client):
    """Returns the server's link, with so little room in the kernel that a backlog shows."""
    link = link_of(server, "hog")
    link.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    client.transport.pause_reading()
    return link


async def hold_out(server, client, link, *, acknowledges):
    """Keep talking until the link is closed. Returns the most that the server held for it."""
    seats, seat = server.world._engine.seats, session_of(server, "hog")._seat
    held = []

    def is_closed():
        held.append(link.transport.get_write_buffer_size())
        if link.closure is None:
            sent = int(seats.records["sent_snapshots"][seat])
            client.transport.write(raw.frame(raw.ack(sent if acknowledges else 0)))
        return link.closure is not None

    await until(is_closed)
    return max(held)


@on_both_loops
async def test_a_client_that_stops_reading_is_sent_one_window_and_then_dropped():
    async with (
        serving_an_honest_player(unacked_s=2, close_s=0.2) as server,
        raw.player(server.url, name="hog") as client,
    ):
        link = stop_reading(server, client)
        most_held = await hold_out(server, client, link, acknowledges=False)
        assert 0 < most_held < 1.2 * NOISE_BYTES * TICK_HZ  # a second's worth, after two
        assert link.closure.reason == "the client acknowledged nothing for 2 s"
        assert closes(server) == {"not_reading": 1}
        await until(lambda: link not in server._host.listener.links)


@on_both_loops
async def test_acknowledging_blindly_does_not_put_off_the_deadline():
    async with (
        serving_an_honest_player(unacked_s=1.5, keepalive_s=0.25) as server,
        raw.player(server.url, name="hog") as client,
    ):
        link = stop_reading(server, client)
        await hold_out(server, client, link, acknowledges=True)
        client.transport.resume_reading()
        assert await raw.farewell(client) == (4007, "the client answered no ping for 1.75 s")
        assert closes(server) == {"not_reading": 1}


@on_both_loops
async def test_acknowledging_blindly_cannot_fill_the_servers_memory():
    async with (
        serving_an_honest_player(write_buffer_bytes=20_000, unacked_s=100, close_s=0.2) as server,
        raw.player(server.url, name="hog") as client,
    ):
        link = stop_reading(server, client)
        await hold_out(server, client, link, acknowledges=True)
        assert link.closure.reason == "the client left over 20000 bytes unread"
        assert closes(server) == {"not_reading": 1}
        await until(lambda: link not in server._host.listener.links)


async def test_a_slow_client_gets_the_newest_state_and_no_backlog():
    async with serving_an_honest_player() as server, ow.connect(server.url, name="hog") as client:
        seen = []
        client.on_change(lambda entity, nodes: seen.append(client.me.noise.tick))
        client._uplink.link.transport.pause_reading()
        await ticks_pass(server.world, 3 * TICK_HZ)
        resumed_at = server.world.tick
        client._uplink.link.transport.resume_reading()
        await until(lambda: client.me.noise.tick > resumed_at)
        assert not [tick for tick in seen if resumed_at - 10 < tick <= resumed_at]
        assert sum(tick <= resumed_at for tick in seen) < 1.2 * TICK_HZ


@on_both_loops
async def test_a_silent_client_is_dropped_and_one_that_only_answers_pings_is_not():
    async with (
        serving_an_honest_player(silence_s=1.5, keepalive_s=0.25, unacked_s=100) as server,
        raw.player(server.url, name="idle"),
        raw.player(server.url, name="silent") as silent,
    ):
        silent.transport.pause_reading()
        await until(lambda: closes(server))
        silent.transport.resume_reading()
        assert await raw.farewell(silent) == (4008, "nothing was heard for 1.5 s")
        await ticks_pass(server.world, TICK_HZ // 2)
        assert closes(server) == {"silent": 1}
        assert session_of(server, "idle")


@on_both_loops
async def test_a_sessions_round_trip_includes_a_delay_at_the_client():
    async with serving(keepalive_s=0.1) as server, raw.player(server.url) as client:
        session, link = session_of(server, "raw"), link_of(server, "raw")
        await until(lambda: session.round_trip_s)
        client.transport.pause_reading()
        await until(lambda: link._awaited_pong)
        before_s = session.round_trip_s
        await until(lambda: server._host.now_s() - link._pinged_s > before_s + 0.16)
        client.transport.resume_reading()
        await until(lambda: session.round_trip_s > before_s + 0.019)
