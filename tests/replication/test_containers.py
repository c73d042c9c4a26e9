"""List and Map as a game uses them."""

import copy
import json

import numpy as np
import pytest
from twins import depot
from twins.hands import Card, Hand, Player, cards, make_game, table

import overworld as ow
from overworld.trials.hashing import state_hash
from replication.netobjects.schema import Schema, first_difference


@pytest.mark.parametrize("schema_only", [False, True])
def test_a_clone_reads_the_items_with_floats_to_their_step(schema_only):
    sim, ann, player = table(schema_only=schema_only)
    player.hand.cards[0] = player.hand.cards[0].replace(worth=1.3, owner=player)
    player.hand.cards += [{"rank": 9}]
    player.hand.counts["wood"] = 4
    sim.step()
    hand = ann.world.get(player.id).hand
    assert [card.rank for card in hand.cards] == [1, 2, 3, 9]
    assert (player.hand.cards[0].worth, hand.cards[0].worth) == (1.3, 1.5)
    assert hand.cards[0].owner == ann.world.get(player.id)
    assert list(hand.counts.items()) == [("wood", 4), ("gold", 1)]


def test_an_item_cannot_be_changed_in_place():
    _, _, player = table()
    with pytest.raises(AttributeError, match=r"replace\(rank="):
        player.hand.cards[0].rank = 5


BAD_EDITS = {
    "at most 5 items": lambda hand: hand.cards.extend(cards(4, 5, 6)),
    "holds Card items, not 7": lambda hand: hand.cards.extend([Card(), 7]),
    "rank must be from 1 to 13": lambda hand: hand.cards.append({"rank": 14}),
    "has 3 items, and none at 3": lambda hand: hand.cards.pop(3),
    "is not in Player.hand.cards": lambda hand: hand.cards.remove(Card(rank=8)),
    "not supported between": lambda hand: hand.cards.sort(),
    "takes a list of items": lambda hand: setattr(hand, "numbers", "123"),
    "at most 2000 items": lambda hand: hand.numbers.extend(iter(int, 1)),
    "at most 2 items": lambda hand: hand.counts.update(wood=1, iron=1),
    "must be one of wood, iron, gold": lambda hand: hand.counts.update(wood=1, tin=1),
    "takes a dict of items": lambda hand: setattr(hand, "counts", [1]),
}


@pytest.mark.parametrize("message", BAD_EDITS)
def test_a_failing_edit_says_why_and_changes_nothing(message):
    sim, _, player = table()
    before = state_hash(sim.world)
    with pytest.raises((TypeError, ValueError, IndexError), match=message):
        BAD_EDITS[message](player.hand)
    assert state_hash(sim.world) == before


def test_every_edit_to_a_clone_is_refused():
    _, ann, player = table()
    hand = ann.world.get(player.id).hand
    edits = [hand.cards.pop, hand.cards.clear, hand.cards.reverse, hand.numbers.sort]
    edits += [hand.counts.popitem, lambda: hand.counts.update(wood=1), hand.counts.clear]
    edits += [lambda: hand.numbers.append(1), lambda: setattr(hand, "cards", [])]
    for edit in edits:
        with pytest.raises(ow.NotAuthority):
            edit()
    assert (hand.cards, hand.counts) == (cards(1, 2, 3), {"gold": 1})


def test_a_shuffle_through_the_worlds_generator_is_that_of_a_plain_list():
    (sim, _, player), (twin, _, _) = table(), table()
    player.hand.numbers = plain = list(range(50))
    sim.world.rng.shuffle(player.hand.numbers)
    twin.world.rng.shuffle(plain)
    assert player.hand.numbers == plain != sorted(plain)


def test_two_hands_can_be_swapped_and_share_nothing_afterwards():
    sim, _, one = table()
    other = sim.world.spawn(Player, hand={"cards": one.hand.cards})
    other.hand.cards.pop()
    old = one.hand.cards
    one.hand.cards, other.hand.cards = other.hand.cards, one.hand.cards
    other.hand.cards.append(Card(rank=4))
    assert (one.hand.cards, other.hand.cards) == (cards(1, 2), cards(1, 2, 3, 4))
    assert old == copy.deepcopy(old) == cards(1, 2, 3)
    with pytest.raises(TypeError, match="read it again"):
        old.pop()


def test_a_selection_reads_and_writes_a_container_for_each_entity():
    sim, ann, _ = table()
    sim.world.spawn_many(Player, 2, hand={"numbers": [7]})
    players = sim.world.owned(Player)
    players.hand.numbers[1].append(8)
    players[:2].hand.cards = cards(5)
    players.hand.cards[0].clear()
    players[np.array([2, 2])].hand.counts = {"iron": 2}
    sim.step()
    hands = ann.world.all(Player).hand
    assert list(hands.numbers) == [[], [7, 8], [7]]
    assert list(hands.cards) == [[], cards(5), []]
    assert list(hands.counts) == [{"gold": 1}, {}, {"iron": 2}]


def test_a_ref_in_an_item_is_absent_while_its_target_is_out_of_scope_or_gone():
    sim, ann, player = table()
    far = sim.world.spawn(Player, at=(400, 0))
    player.hand.cards = [Card(owner=far)]
    held = ann.world.get(player.id).hand.cards
    for x, is_seen in [(400, False), (10, True), (400, False), (10, True)]:
        far.transform.x = x
        sim.step()
        assert (held[0].owner is not None) == is_seen
    assert copy.deepcopy(player.hand.cards)[0].owner == far
    sim.world.despawn(far)
    assert player.hand.cards == [Card()]
    sim.assert_converged()
    assert held == [Card()]


def test_an_item_cannot_refer_to_a_clone():
    _, ann, player = table()
    with pytest.raises(ValueError, match="client's mirror"):
        player.hand.cards.append(Card(owner=ann.world.get(player.id)))


def test_a_stored_entity_keeps_its_items_through_json_and_their_refs_find_it_again():
    sim, _, player = table()
    other = sim.world.spawn(Player)
    player.hand.cards[1] = Card(rank=7, owner=other, worth=0.123)
    records = json.dumps([sim.world.store(other), sim.world.store(player)])
    sim.step()
    for record in reversed(json.loads(records)):
        sim.world.restore(record)
    assert player.hand.cards[1] == Card(rank=7, owner=other, worth=0.123)
    assert (player.hand.cards[1].owner, player.hand.counts) == (other, {"gold": 1})
    sim.assert_converged()


def test_the_state_hash_covers_items_and_not_the_order_in_which_keys_came():
    hashes = []
    for names in ("ab", "ba", "ac"):
        sim, _, player = table()
        player.hand.by_name.update(dict.fromkeys(names, 1))
        hashes.append(state_hash(sim.world))
    assert hashes[0] == hashes[1] != hashes[2]


def test_assert_converged_names_a_container_that_differs():
    sim, ann, _ = table()
    mirrored = ann.world._store.table_of(Player)
    lane = mirrored.layout.roots["hand"].lanes["cards"]
    mirrored.objects[lane.index][0] = lane.field.check(cards(1, 2, 4), "")
    with pytest.raises(AssertionError, match=r"Player\.hand\.cards"):
        sim.assert_converged()


def test_a_predicted_edit_shows_at_once_and_is_rolled_back_if_the_server_disagrees():
    class Draw(ow.Input):
        draw = ow.Bool()

    game = make_game(input=Draw)

    @game.system(ow.Phase.PRE_PHYSICS, predicted=True)
    def draw(world, dt_s):
        players = world.owned(Player)
        for numbers in players.hand.numbers[players.input.draw]:
            numbers.append(numbers[-1] + 1)

    sim = ow.Simulation(game)
    ann = sim.join(predict=True, link=ow.Link(latency_ms=100))
    sim.run(1)
    player = sim.world.spawn(Player, controller=ann.session, hand={"numbers": [0]})
    sim.run(1)
    ann.set_input(draw=True)
    sim.run(0.5)
    assert len(ann.me.hand.numbers) > len(player.hand.numbers) > 1
    assert (ann.me.hand.numbers, ann.corrections) == (list(range(len(ann.me.hand.numbers))), 0)
    player.hand.numbers = [100]
    ann.set_input(draw=False)
    sim.run(1)
    assert ann.me.hand.numbers == player.hand.numbers
    assert player.hand.numbers[0] == 100
    assert ann.corrections
    sim.assert_converged()


def test_a_schema_mismatch_names_the_items_field():
    def description(high):
        card = type("Card", (ow.Item,), {"rank": ow.Int(1, high)})
        hand = type("Hand", (ow.Node,), {"cards": ow.List(card, max_items=5)})
        game = ow.Game("g", entities=[type("Player", (ow.Entity,), {"hand": hand()})])
        return game._blueprint().schema.description

    difference = first_difference(description(13), description(14))
    assert difference == "Player.hand.cards.item.rank.high is 13 here and 14 on the server"


def test_a_schema_that_is_rebuilt_from_its_description_has_the_same_hash():
    schema = depot.make_game()._blueprint().schema
    assert Schema.from_description(schema.description).hash == schema.hash


BAD_DECLARATIONS = {
    "max_items is from 1 to 10000": lambda: ow.List(Card, max_items=10_001),
    "holds a subclass of ow.Item": lambda: ow.List(int, max_items=1),
    "not itself a container": lambda: ow.List(ow.List(Card, max_items=1), max_items=1),
    "could reach": lambda: ow.List(ow.Data(65_536), max_items=100),
    "a Map's key is": lambda: ow.Map(Card, max_items=1, key=ow.Float(0, 1)),
    "takes at most 1 items": lambda: ow.List(Card, max_items=1, default=cards(1, 2)),
    "belongs in an ow.Node": lambda: type("Dealt", (ow.Event,), {"cards": Hand.cards}),
    "Bag.cards: a List is state": lambda: type("Bag", (ow.Item,), {"cards": Hand.cards}),
    "cannot have this name": lambda: type("Odd", (ow.Item,), {"replace": ow.Bool()}),
}


@pytest.mark.parametrize("message", BAD_DECLARATIONS)
def test_a_container_that_cannot_work_is_refused_when_it_is_declared(message):
    with pytest.raises(ow.DeclarationError, match=message):
        BAD_DECLARATIONS[message]()
