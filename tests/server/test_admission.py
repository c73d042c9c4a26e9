"""Who gets in, and what those who do not are told."""

import asyncio
import contextlib

import pytest
import rawclient as raw
from socket_arena import (
    closes,
    make_game,
    on_both_loops,
    serving,
    serving_an_honest_player,
    session_of,
    until,
)

import overworld as ow


@pytest.mark.parametrize(
    ("message", "code", "counter", "words"),
    [
        (raw.hello(version=9), 4001, "wrong_version", "client speaks version 9"),
        (raw.hello(world="defualt"), 4004, "unknown_world", "Did you mean 'default'?"),
        (raw.hello(name="a\nb"), 4000, "bad_message", "control characters"),
        (raw.ack(0), 4000, "bad_message", "has sent no hello"),
    ],
    ids=["version", "world", "name", "none"],
)
@on_both_loops
async def test_a_bad_hello_is_refused_with_a_reason(message, code, counter, words):
    async with serving_an_honest_player() as server, raw.websocket(server.url) as client:
        await client.send(message)
        given_code, reason = await raw.farewell(client)
        assert given_code == code
        assert words in reason
        assert closes(server) == {counter: 1}
        assert server.counters["joins"] == 1


@pytest.mark.parametrize(
    ("sent", "status", "counter", "words"),
    [
        (b"\x16\x03\x01 garbage\r\n\r\n", 400, "bad_handshake", "not an HTTP request"),
        (raw.UPGRADE.replace(b": 13", b": 8"), 400, "bad_handshake", "Sec-WebSocket-Version"),
        (b"GET / HTTP/1.1\r\n" + b"Pad: %s\r\n" % (b"x" * 90) * 30, 431, "too_big", "2000 bytes"),
    ],
    ids=["garbage", "old WebSocket", "endless headers"],
)
@on_both_loops
async def test_a_bad_request_gets_an_http_error(sent, status, counter, words):
    async with serving_an_honest_player(handshake_bytes=2000) as server:
        given_status, body = await raw.http(server.url, sent)
        assert given_status == status
        assert words in body
        assert closes(server) == {counter: 1}


@on_both_loops
async def test_a_handshake_that_never_ends_is_cut_off_at_any_stage():
    async with (
        serving_an_honest_player(handshake_s=1.5, close_s=0.2) as server,
        raw.tcp(server.url) as (mute, _),
        raw.tcp(server.url) as (unfinished, writer),
        raw.websocket(server.url) as without_hello,
    ):
        writer.write(raw.UPGRADE[:40])
        reason = "the handshake did not finish within 1.5 s"
        assert await raw.http_answer(mute) == (408, reason + "\n")
        assert await raw.http_answer(unfinished) == (408, reason + "\n")
        assert await raw.farewell(without_hello) == (4002, reason)
        assert closes(server) == {"handshake_timeout": 3}
        await until(lambda: len(server._host.listener.links) == 1)  # though two never hung up


@on_both_loops
async def test_a_full_server_refuses_until_someone_leaves():
    async with serving_an_honest_player(players=2, resume_s=0.1) as server:
        async with raw.player(server.url), raw.websocket(server.url) as client:
            await client.send(raw.hello())
            assert await raw.farewell(client) == (4003, "the server is full: it takes 2 players")
            assert closes(server) == {"server_full": 1}
        await until(lambda: session_of(server, "raw") is None)
        async with raw.player(server.url):
            assert server.counters["joins"] == 3


@on_both_loops
async def test_links_that_never_speak_make_way_for_a_player():
    async with (
        serving_an_honest_player(pending_links=3, handshake_s=100) as server,
        contextlib.AsyncExitStack() as stack,
    ):
        burst = [stack.enter_async_context(raw.tcp(server.url)) for _ in range(20)]
        readers = [reader for reader, _ in await asyncio.gather(*burst)]
        await until(lambda: sum(reader._eof for reader in readers) == 17)
        assert closes(server) == {"server_full": 17}
        refused = next(reader for reader in readers if reader._eof)
        assert await raw.http_answer(refused) == (503, "too many links are in their handshake\n")
        async with raw.player(server.url):
            assert closes(server) == {"server_full": 18}


async def test_refused_links_that_do_not_hang_up_count_as_pending():
    async with (
        serving_an_honest_player(pending_links=3, close_s=100) as server,
        contextlib.AsyncExitStack() as stack,
    ):
        for _ in range(10):
            reader, writer = await stack.enter_async_context(raw.tcp(server.url))
            writer.write(b"garbage\r\n")
            await raw.http_answer(reader)
        assert len(server._host.listener.links) == 1 + 3


@on_both_loops
async def test_a_client_waits_for_a_loading_world_past_the_handshake_deadline():
    game = make_game()
    game.on_start(lambda world: setattr(world, "stage", ow.Stage.LOADING))
    async with serving(game, handshake_s=1) as server:
        client = ow.connect(server.url, timeout_s=100)
        joining = asyncio.ensure_future(client.__aenter__())
        await until(lambda: server._host.players)
        assert (await raw.http(server.url, b""))[0] == 408  # so the client's deadline has passed
        assert not joining.done()
        assert server.world.sessions == []
        server.world.stage = ow.Stage.RUNNING
        await joining
        assert client.me is not None
        await client.close()


async def test_a_client_that_gives_up_waiting_never_joins():
    async with serving() as server:
        server.world.stage = ow.Stage.LOADING
        async with raw.websocket(server.url) as client:
            await client.send(raw.hello())
            await until(lambda: server._host.players)
        await until(lambda: not server._host.players)
        server.world.stage = ow.Stage.RUNNING
        async with ow.connect(server.url):
            assert server.counters["joins"] == 1


async def test_a_player_kicked_while_joining_is_sent_no_snapshot():
    game = make_game()
    game.on_join(lambda world, session: session.kick("members only"))
    async with serving(game) as server, raw.player(server.url) as client:
        with contextlib.suppress(raw.ConnectionClosed):
            pytest.fail(f"it was sent {await client.recv()!r}")
        assert await raw.farewell(client) == (4009, "members only")
        assert closes(server) == {"kicked": 1}
