"""Worlds that step when their players have acted."""

import asyncio
import contextlib

import pytest
from socket_arena import closes, make_game, on_both_loops, until

import overworld as ow
from client_sdk.mirror import compile_mirror


@contextlib.asynccontextmanager
async def stepping(deadline_s=1000, **limits):
    compile_mirror()
    game = make_game()
    game.rooms = ow.Rooms(spectators=1)
    keywords = {"pace": "lockstep", "lockstep_deadline_s": deadline_s}
    async with (
        asyncio.timeout(60),
        ow.serve(game, port=0, limits=ow.Limits(**limits), **keywords) as server,
    ):
        yield server
    assert "server_errors" not in server.counters


@on_both_loops
async def test_each_step_applies_one_input_of_each_player_far_past_the_flood_limit():
    async def walk(client, x):
        for _ in range(300):
            await client.step(x=x)

    async with (
        stepping(messages_per_s=5, burst_s=0.5, unacked_s=1) as server,
        ow.connect(server.url, stepping=True) as ann,
        ow.connect(server.url, stepping=True) as bob,
        ow.connect(server.url),
    ):
        await asyncio.gather(walk(ann, 1), walk(bob, -0.5))
        assert (server.world.tick, ann.tick, bob.tick) == (300, 300, 300)
        assert (ann.me.transform.x, bob.me.transform.x) == pytest.approx((530, 485))
        assert bob.drawn(bob.me).x == pytest.approx(485)
        assert (closes(server), server.counters.get("inputs_dropped")) == ({}, None)


async def test_a_player_may_think_for_longer_than_any_link_may_be_silent():
    async with (
        stepping(silence_s=1, unacked_s=0.5) as server,
        ow.connect(server.url, stepping=True, reconnect=ow.Reconnect(silence_s=1)) as ann,
    ):
        await ann.step()
        await asyncio.sleep(2)
        assert (server.world.tick, ann.resumes, closes(server)) == (1, 0, {})
        assert await ann.command("Double", {"value": 2}) == 4
        assert server.world.tick == 2


async def test_the_deadline_steps_a_world_past_a_player_who_does_not_act():
    async with (
        stepping(deadline_s=0.02) as server,
        ow.connect(server.url, stepping=True),
        ow.connect(server.url, stepping=True) as ann,
    ):
        for _ in range(3):
            await ann.step()
        assert server.counters["lockstep_deadlines"] >= 3


async def test_nobody_waits_for_a_spectator_or_for_a_player_who_has_gone():
    async with (
        stepping() as server,
        ow.connect(server.url, spectate=True) as eve,
        ow.connect(server.url, stepping=True) as ann,
        ow.connect(server.url, stepping=True, reconnect=ow.Reconnect(give_up_s=0)) as bob,
    ):
        step = asyncio.create_task(ann.step(x=1))
        await until(lambda: len(eve.world.all("Walker")) == 2)
        assert (server.world.tick, step.done()) == (0, False)
        bob._uplink.link.abort()
        await step
        ann._uplink.link.abort()
        await until(lambda: ann.resumes)
        for _ in range(100):
            await ann.step()
        await until(lambda: eve.tick == 101)


def test_an_unknown_pace_is_refused():
    with pytest.raises(ValueError, match="'realtime' or 'lockstep'"):
        ow.serve(make_game(), pace="turbo")
