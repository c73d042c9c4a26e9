"""Every byte that the server sends to those who must not know Ann's hand."""

import re
from collections import defaultdict

import msgpack
import pytest

import overworld as ow
from cards.game import RANKS, SUITS, Card, Deal, Dealer, Draw, Play, Say, Show, game
from client_sdk.uplink import Uplink

OUTSIDERS = ["opponent", "spectator", "latecomer", "resumer"]
# What differs between two runs of one game: a welcome's secret, which is 16 bytes or more.
SECRET = re.compile(rb"\xa6secret\xc4(.)", re.DOTALL)


def heard(monkeypatch, suit, *, leaks_to=None):
    """Play a scripted game in which Ann's hidden cards, and the stock, are all of one suit.

    Gives the bytes that each client was sent, by its name.
    """
    streams, receive = defaultdict(bytes), Uplink.on_message

    def record(uplink, message):
        kept = bytes(message)
        if found := SECRET.search(kept):
            kept = kept[: found.end()] + kept[found.end() + ord(found[1]) :]
        streams[uplink.hello.name] += kept
        receive(uplink, message)

    with monkeypatch.context() as patch:
        patch.setattr(Uplink, "on_message", record)
        play_script(suit, leaks_to)
    return streams


def play_script(suit, leaks_to):
    sim = ow.Simulation(game, seed=1)
    ann = sim.join("ann", create={"seats": 5, "turn_seconds": 20})
    code, world = ann.room.code, sim.worlds[ann.room.name]
    clients = {name: sim.join(name, code=code) for name in ("partner", "opponent", "resumer")}
    clients["spectator"] = sim.join("spectator", code=code, spectate=True)
    sim.step()

    def send(client, command):
        reply = client.command(command)
        sim.step()
        reply.result()

    send(ann, Deal())
    top, hand = world.state.top[0], ann.session.avatar.hand
    hand.cards = [top, *(Card(rank=rank, suit=suit) for rank in "JQKA")]
    world.resource(Dealer).stock[-1] = Card(rank="10", suit=suit)
    send(ann, Show(rank="A", suit=suit, to=ann.world.get(clients["partner"].me.id)))
    sim.run(seconds=20)  # she times out, and draws the ten
    clients["latecomer"] = sim.join("latecomer", code=code)
    for name in ("partner", "opponent", "resumer"):
        send(clients[name], Draw())
    clients["resumer"].link.cut()
    send(ann, Play(rank=top.rank, suit=top.suit))
    send(clients["spectator"], Say(text="what has she got?"))
    sim.run(seconds=8)
    clients["resumer"].link.restore()
    if leaks_to:
        hand.show_to(clients[leaks_to].session)
    sim.run(seconds=5)
    assert clients["resumer"].resumes == 1
    assert {card.rank for card in ann.me.hand.cards} == {"10", "J", "Q", "K", "A"}


def ranks_in(stream, suit):
    """Which of Ann's hidden cards are among these bytes, as the protocol packs an item."""
    packed = {rank: msgpack.packb([RANKS.index(rank), SUITS.index(suit)]) for rank in RANKS[8:]}
    return {rank for rank in packed if packed[rank] in stream}


def test_no_byte_sent_to_an_outsider_depends_on_a_hidden_card(monkeypatch):
    hearts, spades = heard(monkeypatch, "hearts"), heard(monkeypatch, "spades")
    for name in OUTSIDERS:
        assert b"what has she got?" in hearts[name]
        assert hearts[name] == spades[name]
    assert hearts["partner"] != spades["partner"]
    assert ranks_in(hearts["ann"], "hearts") == {"10", "J", "Q", "K", "A"}
    # A card that is in both runs is one of the client's own, or is on the table.
    learned = ranks_in(hearts["partner"], "hearts") - ranks_in(spades["partner"], "hearts")
    assert learned == {"A"}


@pytest.mark.parametrize("name", OUTSIDERS)
def test_a_leak_to_any_one_of_them_would_be_found(monkeypatch, name):
    hearts, spades = (heard(monkeypatch, suit, leaks_to=name) for suit in ("hearts", "spades"))
    assert [each for each in OUTSIDERS if hearts[each] != spades[each]] == [name]
    assert ranks_in(hearts[name], "hearts") == {"10", "J", "Q", "K", "A"}
