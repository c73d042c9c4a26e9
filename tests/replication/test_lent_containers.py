"""Containers of an entity that a client holds."""

import pytest

import overworld as ow
from netcore.messages import Kind, pack_message


class Parcel(ow.Item):
    weight = ow.Float(0, 10, step=0.5)
    owner = ow.Ref()


class Load(ow.Node):
    parcels = ow.List(Parcel, max_items=4)
    tally = ow.Map(ow.Int(0, 9), max_items=2, key=ow.Text(4))
    coins = ow.Int(0, 9)


class Mule(ow.Entity, migration=ow.Migration.PINNED):
    load = Load()
    plans = Load(audience=ow.Audience.NEXT_AUTHORITY)
    papers = Load(portable=False)
    purse = Load(audience=ow.Audience.SHOWN)


def lent_mule(validator=None):
    game = ow.Game("mules", entities=[Mule])
    if validator:
        game.validator(Mule)(validator)
    sim = ow.Simulation(game)
    ann = sim.join("ann", takes_authority=True)
    ghost = sim.world.spawn(Mule, visibility=ow.Visibility(hidden=True))
    load = {"parcels": [Parcel(weight=1.3, owner=ghost)], "tally": {"a": 1}, "coins": 2}
    mule = sim.world.spawn(Mule, load=load, plans=load, papers=load, purse=load)
    sim.world.hand_over(mule, ann.session)
    sim.run(0.5)
    assert ann.world.get(mule.id).is_authority
    return sim, ann, mule, ghost


def test_a_holder_is_handed_the_items_and_its_edits_reach_everyone():
    sim, ann, mule, ghost = lent_mule()
    bob, held = sim.join("bob"), ann.world.get(mule.id)
    assert held.plans.parcels[0].weight == 1.3
    assert not held._table.objects_of(held._find_row())[
        held.load._layout.lanes["parcels"].index
    ].ids
    for weight in (2, 3):
        held.load.parcels.insert(0, Parcel(weight=weight, owner=held))
        held.plans.tally["b"] = weight
        sim.run(0.2)
    assert [parcel.owner for parcel in mule.load.parcels] == [mule, mule, ghost]
    assert [parcel.weight for parcel in bob.world.get(mule.id).load.parcels] == [3, 2, 1.5]
    with pytest.raises(ow.NotAuthority):
        mule.load.parcels.clear()
    sim.world.hand_over(mule, None)
    sim.run(0.5)
    assert (mule.plans.tally, held.plans) == ({"a": 1, "b": 3}, None)
    assert "writes_refused" not in sim.counters
    sim.assert_converged()


def test_a_holder_sees_a_node_that_is_shown_while_it_holds_the_entity():
    sim, ann, mule, _ = lent_mule()
    mule.purse.show_to(ann.session)
    sim.run(0.2)
    purse = ann.world.get(mule.id).purse
    assert (purse.tally, purse.coins) == ({"a": 1}, 2)
    mule.purse.hide_from(ann.session)
    sim.run(0.2)
    assert (purse.tally, purse.coins) == ({}, 0)


def test_a_validator_reads_the_container_as_it_would_become():
    def is_light(world, mule, values):
        return sum(parcel.weight for parcel in values.get("load.parcels", ())) < 5

    sim, ann, mule, _ = lent_mule(is_light)
    for weight in (2, 9):
        ann.world.get(mule.id).load.parcels.append(Parcel(weight=weight))
        sim.run(0.3)
    assert sim.counters["writes_refused"] == 1
    assert len(mule.load.parcels) == len(ann.world.get(mule.id).load.parcels) == 2


def upload(ann, mule, path, edits):
    (index,) = (lane.index for lane in mule._table.layout.lanes if lane.path == path)
    write = [mule.id, mule.epoch, 0, {index: edits}]
    ann._uplink.send(pack_message(Kind.UPLOAD, [[write], [], [], []]))


BAD_EDITS = {
    "not a list": ("load.parcels", 7),
    "no count": ("load.parcels", [[0]]),
    "past the end": ("load.parcels", [[1, 1]]),
    "before the start": ("load.parcels", [[-1, 0, [0, 0]]]),
    "out of order": ("load.parcels", [[1, 0, [0, 0]], [0, 1]]),
    "too many": ("load.parcels", [[0, 0, *[[0, 0]] * 4]]),
    "too few fields": ("load.parcels", [[0, 0, [0]]]),
    "out of range": ("load.parcels", [[0, 0, [0, 21]]]),
    "a fraction": ("load.parcels", [[0, 0, [0, 1.5]]]),
    "a long key": ("load.tally", [["abcde", [1]]]),
    "a list as a key": ("load.tally", [[[], [1]]]),
    "a missing key": ("load.tally", [["z"]]),
    "not portable": ("papers.tally", [["a"]]),
}


@pytest.mark.parametrize("fault", BAD_EDITS)
def test_bad_edits_from_a_holder_are_refused(fault):
    sim, ann, mule, _ = lent_mule()
    upload(ann, mule, *BAD_EDITS[fault])
    sim.run(0.2)
    assert sim.counters["writes_refused"] == 1
    assert (len(mule.load.parcels), mule.load.tally, mule.papers.tally) == (1, {"a": 1}, {"a": 1})


def test_a_holder_cannot_point_an_item_at_what_it_may_not_know():
    sim, ann, mule, ghost = lent_mule()
    upload(ann, mule, "load.parcels", [[1, 0, [ghost.id, 0]]])
    sim.step()
    assert [parcel.owner for parcel in mule.load.parcels] == [ghost, None]


def test_a_type_whose_containers_would_not_fit_an_upload_cannot_be_lent():
    diary = type("Diary", (ow.Node,), {"pages": ow.List(ow.Text(), max_items=100)})
    scribe = type("Scribe", (ow.Entity,), {"diary": diary()}, migration=ow.Migration.PINNED)
    with pytest.raises(ow.DeclarationError, match=r"diary\.pages"):
        ow.Simulation(ow.Game("scribes", entities=[scribe]))
