"""The decoder on bytes that no honest server sends, and on a resync."""

import functools
import random
import struct
from collections import Counter

import msgpack
import pytest
from twins import reference, zoo
from twins.chaos import Chaos
from twins.raw_client import RawClient, play
from twins.reference import ENTER, LEAVE, MOVE, RESET, SYNCED, UPDATE, varint

import overworld as ow
from netcore.closing import PeerFault
from replication.netobjects.audit import held_view
from replication.netobjects.decoder import Decoder
from replication.netobjects.schema import Schema
from replication.netobjects.snapshot import read_snapshot
from replication.netobjects.store import Store

ANIMAL, BIRD, BOARD, ROCK = range(4)


@functools.cache
def recording():
    """The zoo's schema, and the first snapshots of a lively session."""
    sim = ow.Simulation(zoo.make_game(view_m=40))
    client, chaos = RawClient(sim), Chaos(sim.world, seed=5)
    sim.world.spawn(zoo.Animal, at=(50, 50), controller=client.session)
    for _ in range(5):
        for act in (chaos.spawn, chaos.spawn, chaos.drift, chaos.despawn, *[chaos.write] * 6):
            act()
        play(sim, [client], 1)
    return Schema.from_description(client.welcome["schema"]), client.messages[1:]


class Receiver:
    def __init__(self):
        self.store = Store(recording()[0], is_mirror=True)
        self.decoder = Decoder(self.store)

    def apply(self, message):
        applied = self.decoder.apply(read_snapshot(message))
        self.decoder.finish()
        return applied


def snapshot(records, flags=0):
    return struct.pack("<BBHIH", 17, flags, 1, 1, 0) + records


def record(op, *numbers, gap=0):
    return b"".join(map(varint, [gap * 8 + op * 2, *numbers]))


def damaged(chance, message):
    at = chance.randrange(len(message))
    return chance.choice(
        [
            message[:at],
            message[:10] + chance.randbytes(chance.randrange(1, 30)),
            message[:at] + chance.randbytes(1) + message[at + 1 :],
            message[:at] + bytes([message[at] ^ 1 << chance.randrange(8)]) + message[at + 1 :],
            message[:at] + b"\xff" * chance.randrange(1, 10) + message[at:],
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_damaged_bytes_are_a_peer_fault_or_are_read_as_the_reference_reads_them(seed):
    (schema, messages), chance, outcomes = recording(), random.Random(seed), Counter()
    for _ in range(250):
        *sound, last = messages[: chance.randint(1, len(messages))]
        receiver, twin = Receiver(), reference.Mirror(schema.description)
        for message in sound:
            receiver.apply(message)
            twin.apply(message)
        last = damaged(chance, last)
        try:
            receiver.apply(last)
        except PeerFault:
            outcomes["fault"] += 1
            continue
        outcomes["read"] += 1
        if not twin.apply(last).flags & RESET:
            assert sorted(receiver.store.slot_by_id) == sorted(twin.clones)
        for table in receiver.store.tables:
            for lane in table.layout.lanes:
                if isinstance(field := lane.field, ow.Int | ow.Float):
                    column = table.columns[lane.index][: table.count]
                    assert ((field.low <= column) & (column <= field.high)).all()
    assert min(outcomes["fault"], outcomes["read"]) > 20


def title(packed):
    return record(UPDATE, 0b10, 0b100, len(packed)) + packed


FAULTS = {
    "an enter on a bound handle": record(ENTER, 2, ROCK, 0),
    "an id that is held": record(ENTER, 1, BOARD, 0, gap=1),
    "an id twice": record(ENTER, 2, ROCK, 0, gap=1) + record(ENTER, 2, ROCK, 0),
    "an id that changes type": record(LEAVE) + record(ENTER, 1, ROCK, 0),
    "an id of 0": record(ENTER, 0, ROCK, 0, gap=1),
    "an id of 54 bits": record(ENTER, 2**53, ROCK, 0, gap=1),
    "a huge handle": record(ENTER, 2, ROCK, 0, gap=2**22),
    "an unbound handle": record(LEAVE, gap=5),
    "an unknown type": record(ENTER, 2, 4, 0, gap=1),
    "an unknown node": record(UPDATE, 0b100, 0),
    "an unknown field": record(UPDATE, 0b10, 0b1000, 0),
    "a server node": record(ENTER, 2, ANIMAL, 0b10, 0, gap=1),
    "a move with no place": record(MOVE, 1, 1),
    "half a step": b"\x01",
    "a varint of nine bytes": record(UPDATE, 0b10, 0b1, 2**56),
    "a size past the end": record(UPDATE, 0b10, 0b100, 2**40),
    "a number for a text": title(b"\x07"),
    "a text that is too long": title(msgpack.packb("x" * 201)),
    "a text that is not UTF-8": title(b"\xa1\xff"),
    "NaN in data": record(UPDATE, 0b10, 0b10, 9) + msgpack.packb(float("nan")),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_of_the_protocol_is_a_peer_fault(fault):
    receiver = Receiver()
    receiver.apply(snapshot(record(ENTER, 1, BOARD, 0)))
    receiver.apply(snapshot(title(msgpack.packb("sound"))))
    with pytest.raises(PeerFault):
        receiver.apply(snapshot(FAULTS[fault]))


@pytest.mark.parametrize("mail", [b"", b"\x01\x07", b"\x09\x90", b"\x81\x80\x80\x80\x80\x90"])
def test_mail_that_is_not_a_whole_list_is_a_peer_fault(mail):
    with pytest.raises(PeerFault):
        read_snapshot(snapshot(mail, reference.HAS_MAIL))


def test_a_resync_keeps_what_enters_again_and_prunes_the_rest_at_its_end():
    receiver = Receiver()
    first = record(ENTER, 1, BOARD, 0b10, 0b1, 2) + record(ENTER, 2, BOARD, 0)
    receiver.apply(snapshot(first, RESET | SYNCED))

    receiver.apply(snapshot(record(ENTER, 3, BOARD, 0), RESET))
    assert held_view(receiver.store, [])["Board"]["ids"] == [1, 2, 3]
    applied = receiver.apply(snapshot(record(ENTER, 1, BOARD, 0, gap=1), SYNCED))

    boards = held_view(receiver.store, [])["Board"]
    assert (boards["ids"], boards["Board.notes.friend"]) == ([1, 3], [0, 0])
    assert (len(applied.entered), len(applied.left)) == (0, 1)
