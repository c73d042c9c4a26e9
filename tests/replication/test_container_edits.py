"""What an edit to a container costs on the wire, and how a client reports it."""

import pytest
from socket_arena import serving, until
from twins.hands import Card, Player, cards, make_game, table
from twins.raw_client import RawClient, play

import overworld as ow


def big_table():
    sim, ann, player = table()
    player.hand.numbers = range(10_000, 11_000)
    player.hand.by_name = {f"item {n}": n for n in range(1000)}
    sim.assert_converged()
    sim.run(1)
    return sim, ann, player.hand


EDITS = {
    "insert": lambda hand, at: hand.numbers.insert(at, 5),
    "remove": lambda hand, at: hand.numbers.pop(at),
    "change": lambda hand, at: hand.numbers.__setitem__(at, 6),
    "set a key": lambda hand, at: hand.by_name.update({f"item {at}": 1}),
    "remove a key": lambda hand, at: hand.by_name.pop(f"item {at}"),
}
EMPTY_SNAPSHOT_BYTES = 12


@pytest.mark.parametrize("edit", EDITS)
def test_one_edit_among_a_thousand_items_costs_the_bytes_of_that_item(edit):
    sim, ann, hand = big_table()
    before = ann.bytes_received
    EDITS[edit](hand, 500)
    sim.step()
    assert 0 < ann.bytes_received - before - EMPTY_SNAPSHOT_BYTES <= 18
    assert ann.world.all(Player)[0].hand.numbers == hand.numbers


@pytest.mark.parametrize("wait", ["paced", "over budget"])
def test_a_client_that_waited_is_sent_only_the_items_that_changed_meanwhile(wait):
    sim, _, hand = big_table()
    bob = RawClient(sim)
    bob.session.viewpoint = 0, 0
    if wait == "over budget":
        bob.session.budget_bytes_per_s = 5000
    play(sim, [bob], 1)
    play(sim, [] if wait == "paced" else [bob], 45)
    seen = len(bob.snapshots)
    for n, edit in enumerate([*EDITS.values()] * 2):
        edit(hand, 97 * n)
        play(sim, [] if wait == "paced" else [bob], 1)
    assert not any(snapshot.records for snapshot in bob.snapshots[seen:])
    play(sim, [bob], 60)
    (record,) = (s.record_bytes for s in bob.snapshots[seen:] if s.records)
    assert len(record) <= 10 * 12
    (clone,) = bob.mirror.clones.values()
    assert clone.steps["hand.numbers"] == [[number] for number in hand.numbers]


def test_reports_start_with_what_is_there_and_end_before_the_entity_leaves():
    sim, ann, player = table()
    told = []
    ann.on_item(Card)(lambda c: told.append((c.kind, c.key, c.item, c.old)))
    ann.on_leave(lambda entity: told.append("left"))
    one, two, three, nine = cards(1, 2, 3, 9)
    assert told == [("add", 0, one, None), ("add", 1, two, None), ("add", 2, three, None)]
    told.clear()
    player.hand.cards = [two, three]
    sim.step()
    player.hand.cards[1] = nine
    sim.step()
    sim.world.despawn(player)
    sim.step()
    assert told[:2] == [("remove", 0, None, one), ("change", 1, nine, three)]
    assert told[2:] == [("remove", 1, None, nine), ("remove", 0, None, two), "left"]


def test_a_resume_reports_only_what_changed_meanwhile():
    sim, ann, player = table()
    told = []
    ann.on_item("Player")(lambda change: told.append((change.path, change.kind, change.key)))
    told.clear()
    ann.link.cut()
    player.hand.counts["gold"] = 2
    sim.run(6)
    ann.link.restore()
    sim.run(6)
    assert (ann.resumes, told) == (1, [("hand.counts", "change", "gold")])


def test_a_misspelt_type_for_reports_is_an_error():
    with pytest.raises(LookupError, match="Did you mean 'Card'"):
        table()[1].on_item("Crad")(print)


async def test_a_client_without_the_games_code_follows_a_container_over_a_socket():
    async with serving(make_game()) as server, ow.connect(server.url) as client:
        told = []
        client.on_item("Card")(lambda change: told.append((change.kind, change.item)))
        everywhere = ow.Visibility(always=True)
        player = server.world.spawn(Player, hand={"cards": cards(4)}, visibility=everywhere)
        await until(lambda: len(told) == 1)
        player.hand.cards.pop()
        await until(lambda: len(told) == 2)
        assert (told[0][0], told[0][1].rank, told[1]) == ("add", 4, ("remove", None))
