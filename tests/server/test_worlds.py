"""Many worlds on one server."""

import asyncio
import itertools

import pytest
from socket_arena import TICK_HZ, closes, make_game, on_both_loops, serving, ticks_pass, until

import overworld as ow


@on_both_loops
async def test_a_world_is_picked_by_the_hello_then_the_path_then_the_default():
    async with (
        serving(worlds=["lobby", "red", "blå"]) as server,
        ow.connect(server.url, name="a") as a,
        ow.connect(server.url + "/bl%C3%A5?x=1", name="b") as b,
        ow.connect(server.url + "/lobby", name="c", world="red") as c,
    ):
        assert [client.world.name for client in (a, b, c)] == ["lobby", "blå", "red"]
        names = {name: [s.name for s in world.sessions] for name, world in server.worlds.items()}
        assert names == {"lobby": ["a"], "red": ["c"], "blå": ["b"]}
        assert len(a.world.all("Walker")) == 1


async def test_worlds_tick_at_different_moments():
    async with serving(worlds=["a", "b", "c"]) as server:
        server.open_world("d")
        await ticks_pass(server.worlds["d"], 3)
        phases = [world.pace.clock.due_at_s * TICK_HZ % 1 for world in server._host.worlds.values()]
        assert all(0.1 < abs(a - b) < 0.9 for a, b in itertools.combinations(phases, 2))


async def test_a_world_that_stops_sees_its_players_off_and_leaves_the_others_alone():
    async with (
        serving(worlds=["lobby", "match"]) as server,
        ow.connect(server.url) as stays,
        ow.connect(server.url, world="match") as goes,
    ):
        server.worlds["match"].stage = ow.Stage.STOPPING
        assert await until(lambda: goes.close_reason) == "the world has stopped"
        assert closes(server) == {"going_away": 1}
        assert await stays.command("Double", {"value": 1}) == 2
        with pytest.raises(ow.Disconnected, match="no world 'match'"):
            await ow.connect(server.url, world="match").__aenter__()


async def test_a_stopped_world_gives_up_its_name_and_its_place():
    async with ow.serve(make_game(), port=0, limits=ow.Limits(worlds=2)) as server:
        for name in ("match", "match", "other"):
            world = server.open_world(name)
            with pytest.raises(ValueError, match="already"):
                server.open_world(name)
            with pytest.raises(ValueError, match="at most 2 worlds"):
                server.open_world("third")
            world.stage = ow.Stage.STOPPING
            await until(lambda name=name: name not in server.worlds)
        assert list(server.worlds) == ["default"]


async def test_the_server_is_done_when_its_last_world_stops_after_one_last_step():
    game, steps = make_game(), []
    game.system(ow.Phase.LATE, stages=ow.Stage.STOPPING)(lambda world, dt_s: steps.append(1))
    async with serving(game) as server:
        server.world.stage = ow.Stage.STOPPING
        await asyncio.wait_for(server.wait_stopped(), 30)
    assert steps == [1]


async def test_a_server_with_many_worlds_suggests_none():
    async with serving(worlds=[f"match-{n}" for n in range(13)]) as server:
        with pytest.raises(ow.Disconnected) as refusal:
            await ow.connect(server.url, world="match-x").__aenter__()
        assert refusal.value.reason == "This server has no world 'match-x'."


async def test_a_worlds_name_must_fit_in_a_path():
    async with serving() as server:
        with pytest.raises(ValueError, match="letters, digits"):
            server.open_world("a/b")
