"""Nodes that are shown to some sessions, and hands that stay hidden from the rest."""

import random

import msgpack
import pytest
from twins.raw_client import RawClient

import overworld as ow
from gameplay.engine import roster
from overworld.trials.checker import Checker
from overworld.trials.hashing import state_hash


class Card(ow.Item):
    face = ow.Text(16)
    marker = ow.Ref()


class Pile(ow.Node):
    cards = ow.List(Card, max_items=60)
    notes = ow.Map(ow.Int(0, 99), max_items=60)
    coins = ow.Int(0, 99)


class Loot(Pile, audience=ow.Audience.SHOWN):
    tray = Pile()
    trap = Pile(audience=ow.Audience.SERVER)


class Chest(ow.Entity):
    transform = ow.Transform()
    lid = Pile()
    loot = Loot()
    hand = Pile(audience=ow.Audience.CONTROLLER)
    slow = Pile(audience=ow.Audience.SHOWN, rate_hz=1)


class Table(ow.Node):
    played = Pile()
    deck = Pile(audience=ow.Audience.SHOWN)


def make_game():
    return ow.Game("chests", entities=[Chest], state=Table, size_m=500, view_m=50)


def room(**options):
    sim = ow.Simulation(make_game())
    ann, bob = sim.join("ann", **options), sim.join("bob", **options)
    ann.session.viewpoint = bob.session.viewpoint = 0, 0
    loot = {"cards": [Card(face="ace")], "coins": 3, "tray": {"coins": 4}, "trap": {"coins": 5}}
    chest = sim.world.spawn(Chest, loot=loot)
    chest.loot.show_to(ann.session)
    sim.step()
    return sim, ann, bob, chest


@pytest.mark.parametrize("schema_only", [False, True])
def test_a_node_and_those_nested_in_it_reach_only_who_is_shown_until_it_is_hidden(schema_only):
    sim, ann, bob, chest = room(schema_only=schema_only)
    loot = ann.world.get(chest.id).loot
    assert (loot.cards[0].face, loot.coins, loot.tray.coins, loot.trap) == ("ace", 3, 4, None)
    assert bob.world.get(chest.id).loot is None
    assert chest.loot.shown_to == chest.loot.tray.shown_to == [ann.session]
    chest.loot.hide_from(ann.session)
    sim.step()
    assert ann.world.get(chest.id).loot is None
    assert (loot.cards, loot.coins, chest.loot.shown_to) == ([], 0, [])


def test_a_controllers_node_can_be_shown_to_a_partner_and_never_hidden_from_the_controller():
    sim, ann, bob, chest = room()
    chest.controller, chest.hand.coins = ann.session, 7
    chest.hand.show_to(bob.session)
    chest.hand.hide_from(ann.session)
    sim.step()
    assert ann.me.hand.coins == bob.world.get(chest.id).hand.coins == 7


def test_showing_lasts_through_a_resume_and_a_walk_out_of_scope():
    sim, ann, _, chest = room()
    ann.link.cut()
    sim.run(6)
    ann.link.restore()
    sim.run(6)
    assert (ann.resumes, len(ann.world.get(chest.id).loot.cards)) == (1, 1)
    ann.session.viewpoint = 400, 400
    sim.step()
    assert ann.world.get(chest.id) is None
    ann.session.viewpoint = 0, 0
    sim.step()
    assert len(ann.world.get(chest.id).loot.cards) == 1


def test_a_seat_or_a_slot_that_is_used_again_inherits_nothing():
    sim, ann, bob, chest = room()
    gone, _ = ann.session, ann.close()
    sim.step()
    cy = sim.join("cy")
    cy.session.viewpoint = 0, 0
    chest.loot.show_to(gone)
    chest.loot.show_to(bob.session)
    sim.step()
    assert (cy.session._seat, cy.world.get(chest.id).loot) == (gone._seat, None)
    slot = chest._slot
    sim.world.despawn(chest)
    sim.step()
    other = sim.world.spawn(Chest)
    sim.step()
    assert (other._slot, other.loot.shown_to, bob.world.get(other.id).loot) == (slot, [], None)


def test_a_node_of_the_worlds_state_can_be_shown():
    sim, ann, bob, _ = room()
    told = []
    ann.on_item(told.append)
    sim.world.state.deck.notes["top"] = 9
    sim.world.state.deck.show_to(ann.session)
    sim.step()
    assert (ann.world.state.deck.notes, bob.world.state.deck) == ({"top": 9}, None)
    assert (told[-1].entity, told[-1].path, told[-1].item) == (None, "state.deck.notes", 9)


def test_a_selection_shows_a_node_of_each_entity():
    sim, _, bob, _ = room()
    sim.world.spawn_many(Chest, 2, loot={"coins": 1})
    sim.world.all(Chest).loot.show_to(bob.session)
    sim.world.all(Chest)[2:].loot.hide_from(bob.session)
    sim.step()
    assert bob.world.all(Chest).loot.coins.tolist() == [3, 1, 0]


def test_a_new_viewer_never_gets_a_value_that_a_nodes_rate_had_kept_stale():
    sim, ann, _, chest = room()
    chest.slow.coins = 66
    sim.step()
    chest.slow.coins = 1
    chest.slow.show_to(ann.session)
    sim.step()
    assert ann.world.get(chest.id).slow.coins == 1


def test_a_mistaken_showing_is_refused_with_the_way_out():
    _, ann, _, chest = room()
    mistakes = {
        "Chest.lid is for everyone": lambda: chest.lid.hide_from(ann.session),
        "Chest.loot.trap is for server": lambda: chest.loot.trap.show_to(ann.session),
        "follows Chest.loot": lambda: chest.loot.tray.show_to(ann.session),
        "show_to takes a Session": lambda: chest.loot.show_to(chest),
        "in another world": lambda: chest.loot.show_to(room()[1].session),
        "only to the server": lambda: ann.world.get(chest.id).loot.show_to(ann.session),
    }
    for message, mistake in mistakes.items():
        with pytest.raises((TypeError, ValueError, AttributeError), match=message):
            mistake()


def test_showings_have_a_limit(monkeypatch):
    monkeypatch.setattr(roster, "MAX_SHOWINGS", 2)
    sim, ann, bob, chest = room()
    sim.world.spawn(Chest)
    with pytest.raises(ow.LimitExceeded, match="at most 2 pairs"):
        sim.world.all(Chest).loot.show_to(bob.session)
    assert chest.loot.shown_to == [ann.session]


def test_the_state_hash_covers_who_is_shown():
    sim, _, bob, chest = room()
    before = state_hash(sim.world)
    chest.loot.show_to(bob.session)
    assert state_hash(sim.world) != before


def test_the_checker_finds_a_node_that_a_client_was_never_shown():
    sim, ann, _, _ = room()
    honest, unaware = (Checker(sim.world._engine, ow.Limits()) for _ in range(2))
    honest._note_who_may_see()
    unaware._ever_allowed = honest._ever_allowed
    assert list(honest._leaks(ann)) == []
    assert "Chest.loot.cards, which is private" in next(unaware._leaks(ann))


def overheard(seed, budget_bytes_per_s):
    """All that is sent to those who may not see the hidden cards, which `seed` alone decides."""
    sim, secret = ow.Simulation(make_game(), seed=1), random.Random(seed)
    world, state = sim.world, sim.world.state
    clients = {name: RawClient(sim, name, audit=True) for name in ("ann", "opponent", "spectator")}
    ann, opponent = clients["ann"], clients["opponent"]
    mine, _ = (world.spawn(Chest, controller=c.session) for c in (ann, opponent))
    marked = world.spawn_many(Chest, 5, visibility=ow.Visibility(hidden=True))
    mine.loot.show_to(ann.session)
    for tick in range(100):
        if tick == 30:
            clients["late joiner"] = RawClient(sim, "late", audit=True)
        if tick == 50:
            resume = opponent.welcome["secret"]
            clients["resumed"] = RawClient(sim, "opponent", audit=True, resume=resume)
        for pile in (mine.hand, mine.loot, mine.loot.tray, mine.loot.trap, state.deck):
            for _ in range(secret.randrange(3)):
                face = f"hidden {secret.randrange(52)}"
                pile.cards[:] = [*pile.cards[-8:], Card(face=face, marker=mine)]
                pile.notes[face], pile.coins = 1, secret.randrange(99)
                secret.shuffle(pile.cards)
        secret.choice([state.deck.show_to, state.deck.hide_from])(ann.session)
        # In public, however many secret steps it takes, and with a marker that nobody can see
        played = [*state.played.cards[-5:], Card(face=f"open {tick // 3}")]
        for _ in range(secret.randint(1, 3)):
            state.played.cards = [Card(face="hidden 0"), *played]
            state.played.cards = [c.replace(marker=secret.choice([None, *marked])) for c in played]
        if tick % 20 == 10:  # a glimpse of what has no secret in it by then
            mine.loot.cards, mine.loot.notes, mine.loot.coins = [Card(face="glimpse")], {}, 0
            mine.loot.tray.cards, mine.loot.tray.notes, mine.loot.tray.coins = [], {}, 0
            mine.loot.show_to(opponent.session)
        else:
            mine.loot.hide_from(opponent.session)
        for session in world.sessions:
            session.viewpoint, session.budget_bytes_per_s = (0, 0), budget_bytes_per_s
        for name, client in clients.items():
            is_stalled = name == "spectator" and 5 < tick < 60
            if client.welcome and client.close_code is None and not is_stalled:
                client.acknowledge()
        sim.step()
    assert clients["resumed"].welcome["session"] == opponent.session.id
    assert all(all(client.audits) for client in clients.values())
    return {
        name: [msgpack.packb(client.welcome | {"secret": b""}), *client.messages[1:]]
        for name, client in clients.items()
    }


@pytest.mark.parametrize("budget_bytes_per_s", [300, 24_000])
def test_no_byte_sent_to_others_holds_or_depends_on_a_hidden_card(budget_bytes_per_s):
    one, other = overheard(1, budget_bytes_per_s), overheard(2, budget_bytes_per_s)
    assert b"hidden" in b"".join(one.pop("ann"))
    assert list(one) == ["opponent", "spectator", "late joiner", "resumed"]
    for name, messages in one.items():
        assert b"open" in b"".join(messages)
        assert b"hidden" not in b"".join(messages)
        assert messages == other[name]
    assert budget_bytes_per_s < 1000 or b"glimpse" in b"".join(one["resumed"])
