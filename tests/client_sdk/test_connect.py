"""Joining and leaving with `ow.connect`."""

import asyncio
import socket
import time

import pytest
from socket_arena import Rock, Walker, closes, make_game, on_both_loops, serving, session_of, until

import overworld as ow


async def refusal(url, **options):
    with pytest.raises(ow.Disconnected) as raised:
        await ow.connect(url, **options).__aenter__()
    return raised.value


@on_both_loops
async def test_leaving_the_block_ends_the_session():
    async with serving() as server:
        async with ow.connect(server.url, name="ann") as client:
            assert client.connected
            assert client.close_reason is None
            assert client.session_id == session_of(server, "ann").id
        assert not client.connected
        await until(lambda: not server.world.sessions)
        assert closes(server) == {"by_client": 1}
        with pytest.raises(RuntimeError, match="joins once"):
            await client.__aenter__()


async def test_with_the_game_its_entities_are_the_games_own_classes():
    async with serving() as server, ow.connect(server.url, game=make_game()) as client:
        assert isinstance(client.me, Walker)
        assert len(client.world.all(Rock)) == 0


async def test_a_game_that_differs_is_refused_and_the_field_is_named():
    def game_with(most):
        purse = type("Purse", (ow.Node,), {"gold": ow.Int(0, most)})
        return ow.Game("bank", entities=[type("Miser", (ow.Entity,), {"purse": purse()})])

    async with serving(game_with(10)) as server:
        error = await refusal(server.url, game=game_with(11))
        assert error.code == 4005
        assert "gold" in error.reason
        await until(lambda: not server.world.sessions)


@on_both_loops
async def test_a_refused_connection_asks_whether_the_server_runs():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1]}"
        error = await refusal(f"ws://{address}")
    assert error.reason == f"cannot reach {address}: Connection refused. Is the server running?"


@on_both_loops
async def test_a_server_that_never_answers_times_out():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        error = await refusal(f"ws://127.0.0.1:{mute.getsockname()[1]}", timeout_s=0.1)
    assert error.code == 4002
    assert "within 0.1 s" in error.reason


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (b"HTTP/1.1 404 Not Found\r\nContent-Length: 4\r\n\r\nnope", "HTTP 404: 'nope'"),
        (b"SSH-2.0-Other\r\n", "valid HTTP response"),
        (b"", "connection was lost"),
    ],
)
@on_both_loops
async def test_another_kind_of_server_is_reported(answer, words):
    async def respond(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(answer)
        writer.close()

    async with await asyncio.start_server(respond, "127.0.0.1", 0) as other:
        error = await refusal(f"ws://127.0.0.1:{other.sockets[0].getsockname()[1]}")
    assert words in error.reason


@pytest.mark.parametrize(
    ("options", "words"),
    [({"url": "localhost:7777"}, "ws://127.0.0.1:7777"), ({"name": ""}, "1 to 32 characters")],
)
def test_a_bad_argument_is_raised_at_the_call(options, words):
    with pytest.raises(ValueError, match=words):
        ow.connect(**{"url": "ws://127.0.0.1:7777"} | options)


@on_both_loops
async def test_a_kick_reaches_everything_that_waits():
    async def drain(iterator):
        async for _ in iterator:
            pass

    async with serving() as server, ow.connect(server.url, name="ann") as client:
        waiting = [asyncio.ensure_future(drain(it)) for it in (client.ticks(), client.events())]
        session_of(server, "ann").kick("be nice")
        await until(lambda: not client.connected)
        errors = await asyncio.gather(*waiting, client.command("Drop"), return_exceptions=True)
        assert [(error.code, error.reason) for error in errors] == [(4009, "be nice")] * 3
        assert client.close_reason == "be nice"


@on_both_loops
async def test_a_command_in_flight_fails_when_a_lost_link_is_not_resumed():
    never = ow.Reconnect(give_up_s=0)
    async with serving() as server, ow.connect(server.url, reconnect=never) as client:
        [link] = server._host.listener.links
        link.abort()
        with pytest.raises(ow.Disconnected, match="connection was lost") as raised:
            await client.command("Drop")
        assert raised.value.code == 1006


async def test_a_client_gives_up_on_a_server_that_falls_silent():
    hasty = ow.Reconnect(silence_s=0.2, give_up_s=0)
    async with serving(close_s=0.1) as server, ow.connect(server.url, reconnect=hasty) as client:
        client._uplink.link.transport.pause_reading()
        assert await until(lambda: client.close_reason) == "the server sent nothing for 0.2 s"


async def test_a_client_learns_the_servers_clock():
    started_s = time.perf_counter()
    async with serving() as server:
        server._host.now_s = lambda: time.perf_counter() + 1000
        async with ow.connect(server.url) as client:
            await until(lambda: client.clock_offset_s)
            taken_s = time.perf_counter() - started_s
            assert 0 < client.round_trip_s < taken_s
            assert client.clock_offset_s == pytest.approx(1000, abs=taken_s / 2)


@on_both_loops
async def test_a_join_that_is_cancelled_at_any_step_does_not_wait_on_its_dead_socket():
    async def turn_the_loop(times):
        for _ in range(times):
            await asyncio.sleep(0)

    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"ws://127.0.0.1:{mute.getsockname()[1]}"
        for steps in range(1, 12):
            joining = asyncio.create_task(ow.connect(url).__aenter__())
            await turn_the_loop(steps)
            joining.cancel()
            await turn_the_loop(50)
            assert joining.cancelled(), f"after {steps} steps"
