"""Starting, health, errors in a game, and draining."""

import asyncio
import json
import time
from urllib.parse import urlsplit

import pytest
import rawclient as raw
from socket_arena import closes, make_game, on_both_loops, serving, ticks_pass, until

import overworld as ow


@on_both_loops
async def test_a_port_in_use_is_named_before_the_game_starts():
    game, started = make_game(), []
    game.on_start(lambda world: started.append(world))
    async with serving() as first:
        port = urlsplit(first.url).port
        with pytest.raises(OSError, match=f"port {port} is in use on 127.0.0.1"):
            await ow.serve(game, port=port).__aenter__()
    assert started == []


@pytest.mark.parametrize("port", [-1, 65_536, "7777"])
def test_a_port_that_cannot_be_is_refused(port):
    with pytest.raises(ValueError, match="from 0 to 65535"):
        ow.serve(make_game(), port=port)


async def test_a_server_says_so_when_it_is_used_outside_its_one_run():
    server = ow.serve(make_game(), port=0)
    with pytest.raises(RuntimeError, match="not running"):
        _ = server.world
    async with server:
        pass
    with pytest.raises(RuntimeError, match="not running"):
        server.open_world("late")
    with pytest.raises(RuntimeError, match="runs once"):
        await server.__aenter__()


async def test_an_error_in_a_start_hook_stops_the_server_from_starting():
    game = make_game()
    game.on_start(lambda world: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        await ow.serve(game, port=0).__aenter__()


@on_both_loops
async def test_healthz_counts_worlds_and_players():
    async with serving(worlds=["a", "b"]) as server, ow.connect(server.url):
        status, body = await raw.get(server.url, "/healthz?from=probe")
        assert (status, json.loads(body)) == (200, {"status": "ok", "worlds": 2, "players": 1})
        assert await raw.get(server.url, "/healthz", "HEAD") == (200, "")
        assert "<title>Overworld" in (await raw.get(server.url, "/"))[1]
        assert (await raw.get(server.url, "/other"))[0] == 404
        assert server.counters["http_requests"] == 4


@on_both_loops
async def test_draining_tells_everyone_why_and_lets_nobody_in():
    game, calls = make_game(), []
    game.on_leave(lambda world, session: calls.append(session.name))
    game.on_stop(lambda world: calls.append("stop"))
    async with serving(game, close_s=100) as server, ow.connect(server.url, name="ann") as ann:
        async with raw.player(server.url) as lingering:
            lingering.transport.pause_reading()
            stopping = asyncio.ensure_future(server.stop())
            assert await until(lambda: ann.close_reason) == "the server is shutting down"
            assert calls == ["ann", "raw", "stop"]
            status, body = await raw.get(server.url, "/healthz")
            assert (status, json.loads(body)["status"]) == (503, "draining")
            with pytest.raises(ow.Disconnected, match="shutting down"):
                await ow.connect(server.url).__aenter__()
            assert not stopping.done()
        await asyncio.wait_for(stopping, 30)
        assert closes(server)["going_away"] == 3


@on_both_loops
async def test_draining_does_not_wait_for_a_client_that_never_hangs_up():
    async with serving(close_s=0.1) as server, raw.player(server.url) as client:
        client.transport.pause_reading()
        await asyncio.wait_for(server.stop(), 30)
        assert not server._host.listener.links


async def test_an_error_in_a_system_is_logged_once_and_the_world_goes_on(caplog):
    game = make_game()

    @game.system(ow.Phase.SENSE)
    def broken(world, dt_s):
        if world.tick <= 10:
            raise KeyError("boom")

    async with serving(game) as server, ow.connect(server.url) as client:
        await until(lambda: client.tick > 10)
        assert server.counters["game_errors"] == 10
    [record] = caplog.records
    assert "broken failed in world 'default'" in record.message
    assert record.exc_info[0] is KeyError


@on_both_loops
async def test_after_a_stall_a_world_catches_up_a_bounded_number_of_steps():
    async with serving(catch_up_steps=2) as server:
        steps = []
        server._on_tick = lambda count, _seconds: steps.append(count)
        time.sleep(0.2)  # noqa: ASYNC251 (the stall)
        await ticks_pass(server.world, 5)
        assert steps[0] == max(steps) == 3
        assert server.counters["ticks_skipped"] >= 6
