"""All that a shard would leave to its heir, and how that is read back from its journal."""

from typing import Any

from overworld.cluster.brokers.broker import Broker, Unavailable
from overworld.cluster.brokers.chores import RETRY_S, Chore, patiently
from overworld.cluster.brokers.packing import pack, unpack_frozen
from overworld.cluster.leases.lease import Lease

IN_PLACE, IN_AN_OBJECT = b"=", b">"  # the first byte of a record's key's value


class Section(dict[Any, Any]):
    """A dict that knows which of its keys `put` and `drop` have changed."""

    def __init__(self) -> None:
        self.changed: dict[Any, None] = {}

    def put(self, key: Any, value: Any) -> None:
        self[key], self.changed[key] = value, None

    def drop(self, key: Any) -> None:
        del self[key]
        self.changed[key] = None


class Estate:
    """No two shards have the same key in a section, so to inherit one is to add it to one's own."""

    def __init__(self) -> None:
        self.stands_for = Section()  # shard: whether all that it ever took in is accounted for
        self.cells = Section()  # cell: how often it has changed hands
        self.sent = Section()  # channel: the number of its last parcel
        self.received = Section()  # channel: the same
        self.outbox = Section()  # (channel, number): a parcel that its receiver has not committed
        self.parts = Section()  # key: a world, or this shard's part of one, and its checkpoint
        self.deltas = Section()  # (key, number): who and what came and went since that
        self.shared = Section()  # the lead's
        self.sections: list[Section] = list(vars(self).values())

    def cut(self, *, is_whole: bool) -> bytes | None:
        """A record of what has changed since the last one, or of everything."""
        if not (is_whole or any(section.changed for section in self.sections)):
            return None
        record = [
            {key: section.get(key) for key in (section if is_whole else section.changed)}
            for section in self.sections
        ]
        for section in self.sections:
            section.changed.clear()
        return pack(record)

    def apply(self, record: bytes) -> None:
        for section, changes in zip(self.sections, unpack_frozen(record), strict=True):
            for key, value in changes.items():
                if value is None:
                    section.pop(key, None)
                else:
                    section[key] = value

    def absorb(self, other: "Estate") -> None:
        for ours, theirs in zip(self.sections, other.sections, strict=True):
            for key, value in theirs.items():
                ours.put(key, value)


def records_of(shard: int, first: int | None = None) -> str:
    return f"record.{shard}" if first is None else f"record.{shard}.{first}"


def read_object(broker: Broker, name: str) -> Chore[bytes]:
    """One that a committed record names. A server that lags may not have it yet."""
    while (data := (yield from patiently(lambda: broker.get_object(name)))) is None:
        yield RETRY_S
    return data


def read_estate(broker: Broker, lease: Lease) -> Chore[tuple[Estate, list[str]]]:
    """What a sealed lease has committed, and the objects that hold records of it."""
    estate, objects = Estate(), []
    numbers = range(lease.first, lease.last + 1) if lease.first else ()
    keys = [f"{records_of(lease.shard, lease.first)}.{number}" for number in numbers]
    for key, answer in [(key, broker.get(key)) for key in keys]:
        found = None
        while found is None:
            try:
                found = yield answer
            except Unavailable:
                found = None
            if found is None:
                yield RETRY_S
                answer = broker.get(key)
        record = found.value[1:]
        if found.value[:1] == IN_AN_OBJECT:
            objects.append(record.decode())
            record = yield from read_object(broker, record.decode())
        estate.apply(record)
    return estate, objects
