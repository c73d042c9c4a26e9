"""A snapshot taken apart into its head, its mail and the place where its records start."""

from typing import Any, NamedTuple

from netcore.closing import PeerFault
from netcore.messages import unpack
from replication.netobjects.wire import HAS_MAIL, SNAPSHOT_HEAD

_MAX_MAIL_SIZE_BYTES = 5


class Snapshot(NamedTuple):
    flags: int
    number: int
    tick: int
    input_applied: int
    mail: list[Any]
    data: bytes
    records_at: int


def read_snapshot(data: bytes) -> Snapshot:
    at = SNAPSHOT_HEAD.size
    if len(data) < at:
        raise PeerFault("a snapshot is cut short")
    _, flags, number, tick, input_applied = SNAPSHOT_HEAD.unpack_from(data)
    if not flags & HAS_MAIL:
        return Snapshot(flags, number, tick, input_applied, [], data, at)
    size = 0
    for shift, byte in enumerate(data[at : at + _MAX_MAIL_SIZE_BYTES]):
        size, at = size | (byte & 0x7F) << 7 * shift, at + 1
        if byte < 0x80:
            break
    else:
        raise PeerFault("the size of a snapshot's mail is cut short or too long")
    mail = unpack(data[at : at + size], "a snapshot's mail")
    if not isinstance(mail, list) or at + size > len(data):
        raise PeerFault("a snapshot's mail is not a whole list")
    return Snapshot(flags, number, tick, input_applied, mail, data, at + size)
