"""docs/protocol.md, and a client written from it, against the real server."""

import hashlib
import re
import struct
from pathlib import Path

import msgpack
import pytest
from twins import zoo
from twins.raw_client import RawClient, play

import overworld as ow
from netcore.closing import CloseCode
from netcore.messages import Kind

PAGE = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text(encoding="utf-8")


def test_the_worked_example_is_what_the_server_sends():
    example = PAGE.partition("## A worked example")[2]
    code, exchange = re.findall(r"```\w+\n(.*?)```", example, re.DOTALL)
    messages = {"client": [], "server": []}
    for paragraph in exchange.split("\n\n"):
        digits = " ".join(line[8:36] for line in paragraph.splitlines())
        messages[paragraph[:6]].append(bytes.fromhex(digits))
    namespace = {}
    exec(code, namespace)
    sim = ow.Simulation(namespace["game"])

    hello, *inputs = messages["client"]
    client = RawClient(sim, hello=hello)
    sim.step()
    for message in inputs:
        client.send(message)
        sim.step()

    assert [m.hex(" ") for m in client.messages[1:]] == [m.hex(" ") for m in messages["server"]]


@pytest.mark.parametrize("member", [*Kind, *CloseCode], ids=lambda member: member.name)
def test_the_page_lists_every_kind_and_close_code(member):
    assert f"| {member.value} | {member.name} |" in PAGE


def test_the_welcome_has_the_documented_keys_and_hash():
    welcome = RawClient(ow.Simulation(zoo.make_game())).welcome
    resuming = {"secret", "resume_s", "commands_received"}
    rooms = {"room", "spectator", "pace", "moves", "answers"}
    drawing = {"view_m", "looks", "assets"}
    names = {"session", "world", "game", "tick", "audit", "schema", "schema_hash"}
    assert set(welcome) == names | drawing | set(resuming) | rooms
    assert set(welcome["schema"]) == {"size_m", "tick_hz", "types", "events", "commands", "input"}
    digest = hashlib.sha256(msgpack.packb(welcome["schema"])).hexdigest()
    assert welcome["schema_hash"] == digest[:16]


def test_a_client_that_has_the_schema_is_not_sent_it_again():
    sim = ow.Simulation(zoo.make_game())
    known = RawClient(sim).welcome["schema_hash"]
    assert "schema" not in RawClient(sim, "bob", schema_hash=known).welcome
    assert "schema" in RawClient(sim, "cy", schema_hash="0" * 16).welcome


def test_an_input_written_from_the_page_reaches_the_game():
    sim = ow.Simulation(zoo.make_game())
    client = RawClient(sim)
    client.send_input(x=-0.25, fire=True, gear=9, stance="crouch")
    sim.step()
    assert client.session.input == zoo.Pad(x=-0.25, fire=True, gear=5, stance="crouch")
    assert client.snapshots[-1].input_applied == 1
    assert [item[0] for item in client.mail] == ["notice"]


def test_commands_are_answered_in_numbered_mail():
    class Double(ow.Command):
        number = ow.Int(0, 10)

    game = zoo.make_game()
    game.on_command(Double)(lambda world, session, command: 2 * command.number)
    sim = ow.Simulation(game)
    client = RawClient(sim)
    for command in ([1, "Double", {"number": 4}], [2, "Double", {"number": 11}], [3, "Halve", {}]):
        client.send(b"\x03" + msgpack.packb(command))
        play(sim, [client], 1)
    assert [snapshot.mail[0] for snapshot in client.snapshots] == [1, 2, 3]
    answers = [item[:3] for item in client.mail]
    assert answers == [["reply", 1, 8], ["error", 2, "invalid"], ["error", 3, "unknown"]]


def test_a_pong_has_both_clocks():
    sim = ow.Simulation(zoo.make_game())
    client = RawClient(sim)
    play(sim, [client], 10)
    client.send(struct.pack("<Bd", 4, 12.5))
    assert struct.unpack("<Bdd", client.messages[-1]) == (18, 12.5, 0.5)


@pytest.mark.parametrize(
    ("hello", "code"),
    [(b"\x01\x02\x00\x80", 4001), (b"\x01\x01\x00\x81\xa5world\xa1x", 4004), (b"\x02\0\0", 4000)],
)
def test_a_refusal_has_the_documented_code(hello, code):
    assert RawClient(ow.Simulation(zoo.make_game()), hello=hello).close_code == code


def test_snapshot_numbers_and_acknowledgements_wrap_round():
    sim = ow.Simulation(zoo.make_game())
    client = RawClient(sim)
    record = sim.world._engine.seats.records[client.session._seat]
    record["sent_snapshots"] = record["acked_snapshots"] = 2**16 - 2
    for _ in range(60):
        sim.step()
        client.acknowledge(client.snapshots[-1].number)
    assert [snapshot.number for snapshot in client.snapshots] == [2**16 - 1, *range(59)]
