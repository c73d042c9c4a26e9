import pytest
from smallgames import CENTRE, FAR, Ask, Dog, Rock, hero_game

import overworld as ow
from netcore.messages import Kind, pack_message


def playing(handler, **options):
    game = hero_game()
    game.on_command(Ask)(handler)
    sim = ow.Simulation(game, **options)
    ann = sim.join("ann")
    sim.step()
    return sim, ann


def unchecked(client, name, fields):
    """Send a command as a client would that does not check it first."""
    _, reply = client._replica.replies.pack(
        client.world._store.schema, client.world._store, Ask(), {}
    )
    client._uplink.link.send(
        pack_message(Kind.COMMAND, [client._replica.replies._sent, name, fields])
    )
    return reply


def error_of(reply):
    with pytest.raises(ow.CommandError) as raised:
        reply.result()
    return raised.value


def test_commands_run_in_order_and_each_gets_its_reply():
    log = []
    sim, ann = playing(lambda world, session, ask: log.append(ask.n) or [session.name, ask.n])
    replies = [ann.command(Ask(n=1)), ann.command("Ask", {"n": 2}), ann.command("Ask")]
    assert not replies[0].done
    sim.step()
    assert log == [1, 2, 0]
    assert [reply.result() for reply in replies] == [["ann", 1], ["ann", 2], ["ann", 0]]


@pytest.mark.parametrize(
    "value",
    [None, 0, {1: {"a": [b"b", 2.5]}}, "x" * 200_000, [0] * 200_000],
    ids=["none", "zero", "nested", "long text", "long list"],
)
def test_a_reply_is_any_plain_value(value):
    sim, ann = playing(lambda world, session, ask: value)
    reply = ann.command(Ask())
    sim.step()
    assert reply.result() == value


def test_a_reply_comes_with_what_the_command_did_and_an_entity_is_its_id():
    sim, ann = playing(lambda world, session, ask: world.spawn(Dog, at=CENTRE))
    reply = ann.command(Ask())
    sim.step()
    assert ann.world.get(reply.result()).type_name == "Dog"


@pytest.mark.parametrize(("options", "code"), [({}, "refused"), ({"code": "poor"}, "poor")])
def test_a_refusal_reaches_the_client_with_its_code(options, code):
    def refuse(world, session, ask):
        raise ow.CommandError("that costs 5 coins", **options)

    sim, ann = playing(refuse)
    reply = ann.command(Ask())
    sim.step()
    assert (error_of(reply).code, str(error_of(reply))) == (code, "that costs 5 coins")
    assert sim.counters["commands_refused"] == 1


@pytest.mark.parametrize(
    ("name", "fields", "code", "text"),
    [
        ("Aks", {}, "unknown", "Ask"),
        ("Ask", {"n": 1001}, "invalid", "Ask.n"),
        ("Ask", {"n": float("nan")}, "invalid", "Ask.n"),
        ("Ask", {"n": "one"}, "invalid", "Ask.n"),
        ("Ask", {"abut": 1}, "invalid", "about"),
        ("Ask", {"about": "me"}, "invalid", "Ask.about"),
        ("Ask", [1], "invalid", "map"),
    ],
)
def test_a_bad_command_gets_an_error_and_never_reaches_the_handler(name, fields, code, text):
    log = []
    sim, ann = playing(lambda world, session, ask: log.append(ask.n))
    reply = unchecked(ann, name, fields)
    ann.command(Ask(n=5))
    sim.step()
    assert error_of(reply).code == code
    assert text in str(error_of(reply))
    assert (log, sim.counters[f"commands_{code}"]) == ([5], 1)


@pytest.mark.parametrize(
    "answer",
    [lambda: {}["password"], object, lambda: float("nan"), lambda: b"x" * 300_000],
    ids=["raises", "object", "NaN", "too long"],
)
def test_a_handler_that_fails_tells_the_client_only_that(answer):
    sim, ann = playing(lambda world, session, ask: answer())
    reply = ann.command(Ask())
    with pytest.raises((KeyError, TypeError, ValueError)):
        sim.step()
    assert error_of(reply).code == "failed"
    assert str(error_of(reply)) == "Ask failed; the server's log says why"
    assert sim.counters["commands_failed"] == 1


def test_commands_past_the_ticks_share_wait_and_those_past_the_queue_are_busy():
    limits = ow.Limits(commands_per_tick=2, queued_commands=3)
    sim, ann = playing(lambda world, session, ask: world.tick, limits=limits)
    bob = sim.join("bob")
    replies, bobs = [ann.command(Ask()) for _ in range(4)], bob.command(Ask())
    sim.run(seconds=0.1)
    assert [reply.result() for reply in (*replies[:3], bobs)] == [2, 2, 3, 2]
    assert error_of(replies[3]).code == "busy"
    assert sim.counters["commands_busy"] == 1


def test_a_ref_in_a_command_is_the_servers_own_entity():
    got = []
    sim, ann = playing(lambda world, session, ask: got.append(ask.about))
    dog = sim.world.spawn(Dog, at=CENTRE)
    sim.step()
    ann.command(Ask(about=ann.world.get(dog.id)))
    ann.command("Ask", {"about": dog.id})
    sim.step()
    assert got == [dog, dog]


def test_a_ref_to_what_the_sender_cannot_see_is_empty():
    got = []
    sim, ann = playing(lambda world, session, ask: got.append(ask.about))
    far, gone = sim.world.spawn_many(Rock, at=[FAR, CENTRE])
    hidden = sim.world.spawn(Rock, at=CENTRE, visibility=ow.Visibility(hidden=True))
    sim.step()
    sim.world.despawn(gone)
    for entity_id in (far.id, hidden.id, gone.id, -1, 2**63):
        unchecked(ann, "Ask", {"about": entity_id})
    sim.step()
    assert got == [None] * 5


def test_a_command_out_of_sequence_ends_that_link_alone():
    sim, ann = playing(lambda world, session, ask: None)
    bob = sim.join("bob")
    ann._uplink.link.send(pack_message(Kind.COMMAND, [7, "Ask", {}]))
    sim.step()
    assert "a command must be [1," in ann.close_reason
    assert bob.connected
