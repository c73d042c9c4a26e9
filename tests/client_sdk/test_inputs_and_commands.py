"""What a connected client does to the world."""

import asyncio
import math

import pytest
from socket_arena import Double, on_both_loops, serving, session_of, until

import overworld as ow


@on_both_loops
async def test_an_input_latches_and_others_see_what_it_does():
    async with (
        serving() as server,
        ow.connect(server.url, name="ann") as ann,
        ow.connect(server.url) as other,
    ):
        ann.set_input(x=1)
        ann.set_input(y=-0.5)
        seen = other.world.get(ann.me.id)
        await until(lambda: seen.transform.x > 501 and seen.transform.y < 499.5)
        latest = session_of(server, "ann").input
        assert (latest.x, latest.y) == (1, -0.5)


async def test_a_bad_input_is_caught_at_the_client(caplog):
    async with serving() as server, ow.connect(server.url, name="ann") as client:
        with pytest.raises(ValueError, match=r"Move\.x"):
            client.set_input(y=1, x=math.nan)
        with pytest.raises(TypeError, match="no field 'z'"):
            client.set_input(y=1, z=1)
        client.set_input(x=5)
        session = session_of(server, "ann")
        await until(lambda: session.input.x == 1)
        assert session.input.y == 0
        assert "so 5 is clamped" in caplog.text
        assert "inputs_clamped" not in server.counters


async def test_a_reply_comes_once_the_mirror_shows_what_the_command_did():
    async with serving() as server, ow.connect(server.url) as client:
        rock_id = await client.command("Drop", {"kg": 9})
        assert client.world.get(rock_id).weight.kg == 9


@on_both_loops
async def test_commands_at_once_each_get_their_own_reply():
    async with serving() as server, ow.connect(server.url) as client:
        values = range(20, 70)
        replies = await asyncio.gather(*(client.command(Double(value=n)) for n in values))
        assert replies == [2 * n for n in values]


@pytest.mark.parametrize(
    ("name", "fields", "code", "words", "counter"),
    [
        ("Double", {"value": 13}, "unlucky", "that is unlucky", "commands_refused"),
        ("Double", {"value": 0}, "failed", "the server's log says why", "commands_failed"),
        ("Double", {"value": 101}, "invalid", "Double.value", None),
        ("Duoble", {}, "unknown", "Did you mean 'Double'", None),
    ],
)
async def test_a_command_that_goes_wrong_raises_and_the_next_works(
    name, fields, code, words, counter
):
    async with serving() as server, ow.connect(server.url) as client:
        with pytest.raises(ow.CommandError, match=words) as raised:
            await client.command(name, fields)
        assert raised.value.code == code
        assert await client.command("Double", {"value": 1}) == 2
        counted = [key for key in server.counters if key.startswith("commands_")]
        assert counted == ([counter] if counter else [])


async def test_fields_beside_a_command_instance_are_not_silently_dropped():
    async with serving() as server, ow.connect(server.url) as client:
        with pytest.raises(TypeError, match="only with a name"):
            await client.command(Double(value=1), {"value": 2})


async def test_a_cancelled_command_leaves_the_next_its_own_reply():
    async with serving() as server, ow.connect(server.url) as client:
        first = asyncio.ensure_future(client.command("Double", {"value": 1}))
        await asyncio.sleep(0)
        first.cancel()
        assert await client.command("Double", {"value": 2}) == 4
