"""What a player sends after joining can end its own link, and nothing else."""

import math

import pytest
import rawclient as raw
from socket_arena import (
    closes,
    make_game,
    on_both_loops,
    serving,
    serving_an_honest_player,
    session_of,
    ticks_pass,
    until,
)

import overworld as ow

FAULTS = {
    "garbage": (b"\xff\x00 not a frame at all", 1002, "opcode"),
    "unmasked": (raw.frame(raw.ack(0), mask=b""), 1002, "mask"),
    "stray fragment": (raw.frame(b"x", first=0x80), 1002, "continuation"),
    "oversized": (raw.frame(b"", size=2**62), 1009, "1000 bytes"),
    "oversized and whole": (raw.frame(bytes(1001)), 1009, "1000 bytes"),
    "oversized in fragments": (
        raw.frame(bytes(600), first=0x02) + raw.frame(bytes(600), first=0x80),
        1009,
        "1000 bytes",
    ),
    "text": (raw.frame(b"hi", first=0x81), 1003, "binary messages only"),
    "empty": (raw.frame(b""), 4000, "cannot send"),
    "unknown kind": (raw.frame(b"\x63"), 4000, "kind 99"),
    "second hello": (raw.frame(raw.hello()), 4000, "kind 1"),
    "short ping": (raw.frame(b"\x04abc"), 4000, "a ping has 4 bytes"),
    "short input": (raw.frame(raw.move(1, b"\0")), 4000, "input fields"),
    "long input": (raw.frame(raw.move(1, bytes(300))), 4000, "input fields"),
    "NaN as input": (raw.frame(raw.move(1, b"\0\0\xc0\x7f" * 2)), 4000, "input fields"),
    "input out of order": (raw.frame(raw.move(7)), 4000, "numbered"),
    "bad ack": (raw.frame(raw.ack(30_000)), 4000, "was not sent"),
    "broken command": (raw.frame(b"\x03\xc1"), 4000, "msgpack"),
    "command out of order": (raw.frame(raw.command(5, "Double", {})), 4000, "must be [1,"),
    "input flood": (raw.frame(raw.ack(0)) * 2000, 4006, "messages a second"),
    "ping flood": (raw.frame(b"", first=0x89) * 2000, 4006, "messages a second"),
    "byte flood": (
        b"".join(raw.frame(raw.command(n, "x" * 900, {})) for n in range(1, 60)),
        4006,
        "10000 bytes a second",
    ),
}
COUNTERS = {1002: "bad_frame", 1003: "not_binary", 1009: "too_big", 4000: "bad_message"}


@pytest.mark.parametrize("fault", FAULTS)
@on_both_loops
async def test_a_fault_ends_that_link_alone_with_a_reason_and_a_count(fault):
    data, expected_code, words = FAULTS[fault]
    async with serving_an_honest_player(message_bytes=1000, bytes_per_s=10_000) as server:
        async with raw.player(server.url) as client:
            client.transport.write(data)
            code, reason = await raw.farewell(client)
        assert code == expected_code
        assert words in reason
        assert closes(server) == {COUNTERS.get(code, "flood"): 1}
        await until(lambda: session_of(server, "raw") is None)


@on_both_loops
async def test_a_link_lost_inside_a_frame_is_counted_and_its_session_expires():
    async with serving_an_honest_player(resume_s=0.1) as server, raw.player(server.url) as client:
        client.transport.write(raw.frame(bytes(50))[:20])
        client.transport.close()
        await until(lambda: session_of(server, "raw") is None)
        assert closes(server) == {"link_lost": 1}


@on_both_loops
async def test_an_input_out_of_range_is_clamped_and_the_client_is_told():
    async with serving_an_honest_player() as server, raw.player(server.url) as client:
        await client.send(raw.move(1, b"\xfe\xff\x7f\0"))
        [[notice]] = await raw.mail(client, "notice")
        assert "clamped" in notice
        assert session_of(server, "raw").input.x == 1
        assert server.counters["inputs_clamped"] == 1


async def test_sending_inputs_faster_than_the_tick_gains_nothing():
    async with serving_an_honest_player() as server, raw.player(server.url) as client:
        full_speed = b"\xc8\x01\0"
        client.transport.write(b"".join(raw.frame(raw.move(n, full_speed)) for n in range(1, 501)))
        await until(lambda: server.counters.get("inputs_dropped", 0) >= 400)
        await ticks_pass(server.world, 15)
        assert 500 < session_of(server, "raw").avatar.transform.x < 510  # all 500 would make 550


def nested(depth):
    value = 0
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("name", "fields", "code", "words"),
    [
        ("Duoble", {}, "unknown", "Did you mean 'Double'?"),
        ("Double", {"value": math.nan}, "invalid", "Double.value"),
        ("Double", {"value": 101}, "invalid", "Double.value"),
        ("Double", {"value": "many"}, "invalid", "Double.value"),
        ("Double", {"value": nested(500)}, "invalid", "Double.value"),
        ("Double", {"valeu": 1}, "invalid", "'valeu'"),
        ("Double", [1], "invalid", "must be a map"),
    ],
)
async def test_a_bad_command_gets_an_error_and_the_link_stays_up(name, fields, code, words):
    async with serving_an_honest_player() as server, raw.player(server.url) as client:
        await client.send(raw.command(1, name, fields))
        [[number, given_code, text]] = await raw.mail(client, "error")
        assert (number, given_code) == (1, code)
        assert words in text
        assert server.counters[f"commands_{code}"] == 1
        await client.send(raw.command(2, "Double", {"value": 2}))
        assert await raw.mail(client, "reply") == [[2, 4]]


async def test_commands_past_the_queue_are_refused_as_busy():
    async with serving_an_honest_player(queued_commands=3) as server:  # noqa: SIM117
        async with raw.player(server.url) as client:
            commands = [raw.command(n, "Double", {"value": 1}) for n in range(1, 6)]
            client.transport.write(b"".join(map(raw.frame, commands)))
            errors = await raw.mail(client, "error")
            assert [error[:2] for error in errors] == [[4, "busy"], [5, "busy"]]
            assert server.counters["commands_busy"] == 2


async def test_one_input_a_tick_is_never_a_flood():
    game = make_game(tick_hz=240)
    async with serving(game, messages_per_s=20, burst_s=1) as server:  # noqa: SIM117
        async with ow.connect(server.url) as client:
            await ticks_pass(server.world, 100)
            assert client.connected


async def test_many_faults_of_one_kind_are_logged_once(caplog):
    async with serving() as server:
        server._host.throttle._now_s = lambda: 0.0
        for _ in range(3):
            async with raw.player(server.url) as client:
                await client.send(b"\x63")
                await raw.farewell(client)
        assert closes(server) == {"bad_message": 3}
    [record] = caplog.records
    assert "'raw'" in record.message
    assert "kind 99" in record.message
