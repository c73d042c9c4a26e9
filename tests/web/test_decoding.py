"""The JavaScript decoder, against bytes that the Python server makes as the test runs."""

import contextlib
import math
import random

import msgpack
import pytest
from kennel import Ball, Dig, Plot, kennel
from twins import depot, zoo
from twins.chaos import Chaos
from twins.raw_client import RawClient, play
from web.replaying import received, replay

import overworld as ow


def lift_ids(world, to):
    """Later entities get ids above this one."""
    record = world.store(world.spawn(zoo.Rock, at=(1, 1)))
    world.restore({**record, "id": to})


@pytest.mark.parametrize(
    ("seed", "budgets", "first_id"),
    [(1, [math.inf], 5), (2, [400, 3000], 2**32), (3, [200, 24_000], 2**53 - 10**5)],
)
def test_the_mirror_passes_every_audit_of_random_play_and_resumes(seed, budgets, first_id):
    sim = ow.Simulation(zoo.make_game(budget_bytes_per_s=budgets[-1]), seed=seed)
    lift_ids(sim.world, first_id)
    links = [RawClient(sim, audit=True)]
    sim.world.spawn(zoo.Animal, at=(50, 50), controller=links[0].session)
    chaos = Chaos(sim.world, seed, budgets)
    for tick in range(1, 800):
        chaos.stir()
        play(sim, links[-1:], 1)
        if tick % 200 == 0:  # the last snapshot is not acknowledged, so its mail comes twice
            links.append(RawClient(sim, audit=True, resume=links[-1].welcome["secret"]))
            sim.step()

    shown = replay([*received(*links), ["look"]])

    audits = [msgpack.unpackb(m[1:]) for link in links for m in link.messages if m[0] == 19]
    assert len(audits) >= 8
    assert shown["digests"] == [audit["digest"] for audit in audits]
    held = shown["worlds"][0]["entities"]
    assert shown["enters"] - shown["leaves"] == len(held)
    assert shown["leaves"] > 50
    mail = {
        snapshot.mail[0] + at: item
        for link in links
        for snapshot in link.snapshots
        for at, item in enumerate(snapshot.mail[1:])
    }
    events = [item[2] for item in mail.values() if item[0] == "event"]
    pairs = [(seen["who"], sent["who"]) for seen, sent in zip(shown["events"], events, strict=True)]
    # Mail that waited for a resync can name an entity that has left since.
    assert all(seen in (sent, None) for seen, sent in pairs)
    assert sum(seen == sent for seen, sent in pairs) > 0.9 * len(pairs)


def test_every_kind_of_field_reads_as_the_server_has_it_and_private_nodes_are_null():
    sim = ow.Simulation(zoo.make_game())
    ann = RawClient(sim)
    other = sim.world.spawn(zoo.Animal, at=(52, 50))
    items = {"a": [b"\0", 1.5, 2**63, -(2**63)], 7: {"__proto__": {"polluted": True}}}
    stats = {"score": -(2**51), "speed": -4.56, "aim": -math.pi / 2, "mood": zoo.Mood.ANGRY}
    notes = {"title": "\ufeffé😀", "items": items, "friend": other}
    mine = sim.world.spawn(
        zoo.Animal, at=(50.5, 50), controller=ann.session, stats=stats, notes=notes
    )
    mine.gear.pouch.coins = 77
    play(sim, [ann], 2)

    seen = replay([*received(ann), ["look"]])["worlds"][0]["entities"]

    me = seen[mine.id]
    assert me["transform"] == {"x": 50.5, "y": 50, "z": 0, "heading": 0}
    assert me["stats"] == stats | {
        "health": 100, "fuel": 0, "armed": True, "mood": "ANGRY", "gait": "walk",
    }  # fmt: skip
    assert me["notes"] == notes | {"friend": other.id}
    assert me["gear"]["pouch"] == {"coins": 77, "diary": "dear diary", "target": None}
    assert (me["controllerId"], me["authorityId"], me["brain"]) == (ann.session.id, None, None)
    assert seen[other.id]["gear"] == {"level": 0, "pouch": None}


def test_names_that_javascript_or_the_client_uses_are_harmless():
    odd = type("Odd", (ow.Node,), {n: ow.Int(0, 9) for n in ("constructor", "toString", "then")})
    nodes = {name: odd() for name in ("typeName", "typeName_", "controllerId", "hasOwnProperty")}
    thing = type("Object", (ow.Entity,), nodes)
    event = type("Said", (ow.Event,), {"typeName": ow.Int(0, 9)})
    sim = ow.Simulation(ow.Game("odd", entities=[thing], events=[event], state=odd))
    ann = RawClient(sim)
    made = sim.world.spawn(thing, typeName={"then": 1}, typeName_={"toString": 2})
    sim.world.state.constructor = 3
    sim.world.emit(event(typeName=4))
    play(sim, [ann], 2)

    shown = replay([*received(ann), ["look"]])

    (world,) = shown["worlds"]
    (seen,) = world["entities"].values()
    assert (seen["id"], seen["typeName"], seen["controllerId"]) == (made.id, "Object", None)
    assert (seen["typeName__"]["then"], seen["typeName_"]["toString"]) == (1, 2)
    assert seen["controllerId_"] == seen["hasOwnProperty"] == dict.fromkeys(world["state"], 0)
    assert world["state"]["constructor"] == 3
    assert shown["events"] == [{"typeName": "Said", "typeName_": 4}]


def test_tasks_read_as_trees_and_hidden_ones_are_absent():
    sim, dog = kennel()
    ann = RawClient(sim)
    ball = sim.world.spawn(Ball, at=(500, 501), visibility=ow.Visibility(always=True))
    dog.tasks.start(ow.Sequence(Dig(mood="keen", toy=ball), ow.Wait(1)), priority=7)
    dog.tasks.start(Dig(), channel="physical")
    dog.tasks.start(Plot(), channel="secondary")
    play(sim, [ann], 3)

    tasks = replay([*received(ann), ["look"]])["worlds"][0]["entities"][dog.id]["$tasks"]

    roots = {(task["typeName"], task["channel"], task["priority"]): task for task in tasks}
    assert set(roots) == {("Sequence", "primary", 7), ("Dig", "physical", 10)}
    dig, wait = roots["Sequence", "primary", 7]["children"]
    assert (dig["status"], wait["typeName"], wait["status"]) == ("running", "Wait", "pending")
    assert dig["fields"] == {"holes": 1, "most": 1000, "mood": "keen", "toy": ball.id}


def test_lists_and_maps_pass_every_audit_of_random_edits_and_resumes():
    sim, chance = ow.Simulation(depot.make_game(), seed=1), random.Random(1)
    links = [RawClient(sim, audit=True)]
    session = links[0].session
    session.viewpoint, session.budget_bytes_per_s = (50, 50), 4000
    chests = [sim.world.spawn(depot.Chest, at=(50, 50)) for _ in range(4)]
    for tick in range(1, 500):
        for chest in chests:
            shelf = chance.choice(list(depot.shelves(chest).values()))
            name = chance.choice(depot.CONTAINERS)
            with contextlib.suppress(LookupError, ValueError):
                depot.random_edit(chance, name, chance.choice(chests))(getattr(shelf, name))
        if tick % 7 == 0:
            chest = chance.choice(chests)
            chest.transform.x = chance.choice([50, 50, 99])
            chance.choice([chest.drawer.show_to, chest.drawer.hide_from])(session)
        play(sim, links[-1:], 1)
        if tick % 200 == 0:
            links.append(RawClient(sim, audit=True, resume=links[-1].welcome["secret"]))
            sim.step()

    audits = [msgpack.unpackb(m[1:]) for link in links for m in link.messages if m[0] == 19]
    assert len(audits) >= 8
    assert replay(received(*links))["digests"] == [audit["digest"] for audit in audits]


def test_lists_and_maps_read_as_the_server_has_them():
    class Stack(ow.Item):
        maker = ow.Ref()
        weight = ow.Float(0, 9, step=0.5)
        extra = ow.Data()

    class Bag(ow.Node):
        marks = ow.List(ow.Enum("empty", "x"), max_items=3, default=["empty"] * 3)
        slots = ow.Map(Stack, max_items=9)
        flags = ow.Map(ow.Bool(), max_items=9, key=ow.Enum("red", "blue"))

    class Player(ow.Entity):
        bag = Bag()

    sim = ow.Simulation(ow.Game("bags", entities=[Player]))
    ann = RawClient(sim)
    player, keys = sim.world.spawn(Player), ["__proto__", "\uffff", "😀"]
    play(sim, [ann], 1)
    first = received(ann)
    player.bag.marks[1], player.bag.flags["blue"] = "x", True
    for key in reversed(keys):
        player.bag.slots[key] = Stack(maker=player, weight=1.5, extra={"a": [1]})
    play(sim, [ann], 1)

    shown = replay([*first, ["look"], *received(ann)[len(first) :], ["look"]])

    before, after = (world["entities"][player.id]["bag"] for world in shown["worlds"])
    assert before == {"marks": ["empty"] * 3, "slots": {}, "flags": {}}
    assert (after["marks"], after["flags"]) == (["empty", "x", "empty"], {"blue": True})
    stack = {"maker": player.id, "weight": 1.5, "extra": {"a": [1]}}
    assert list(after["slots"].items()) == [(key, stack) for key in keys]
