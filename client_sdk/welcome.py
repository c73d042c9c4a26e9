"""The server's answer to a hello."""

import functools
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from client_sdk.mirror import Mirror
from gameplay.engine.game import MAX_SIZE_M, MAX_TICK_HZ
from gameplay.engine.guard import Guard
from gameplay.engine.rooms import RoomInfo
from gameplay.engine.tasks.lanes import KIND
from gameplay.engine.tasks.node import Tasks
from gameplay.engine.tasks.runner import TaskRunner
from netcore.closing import PeerFault
from netcore.messages import pack, unpack
from replication.netobjects.schema import Schema
from replication.netobjects.store import Store
from replication.synctree.fields import MAX_STEPS, Int

_TICK = Int(0, MAX_STEPS)


@functools.lru_cache(maxsize=16)
def _schema_from(packed: bytes) -> Schema:
    return schema_from(unpack(packed, "the schema"))


def schema_from(described: Mapping[str, Any]) -> Schema:
    """One that a mirror can be made of. A malformed description can raise anything."""
    x_m, y_m = described["size_m"]
    is_sized = 0 < x_m <= MAX_SIZE_M and 0 < y_m <= MAX_SIZE_M
    if not (is_sized and 0 < described["tick_hz"] <= MAX_TICK_HZ):
        raise ValueError("a size or a rate is out of range")
    schema = Schema.from_description(described, {KIND: Tasks})
    for layout, kind in zip(schema.layouts, described["types"], strict=True):
        paths = [f"{n['path']}.{f['name']}" for n in kind["nodes"] for f in n["fields"]]
        if (layout.name, [lane.path for lane in layout.lanes]) != (kind["name"], paths):
            raise ValueError(f"the fields of {layout.name} are out of order")
    mirror = Mirror(Store(schema, is_mirror=True), "")
    TaskRunner(mirror._store, mirror, Guard("in a schema", float, Counter(), raises=True))
    return schema


@dataclass(frozen=True)
class Welcome:
    session_id: int
    world: str
    game: str
    is_audited: bool
    schema: Schema
    schema_hash: str
    secret: bytes = field(repr=False)
    resume_s: float
    commands_received: int
    room: RoomInfo
    is_spectator: bool
    is_lockstep: bool
    moves: int
    answers: Any  # None, or an earlier value of `moves` and the mail that its session still owes
    assets: dict[str, str]  # the hash of each offer's index
    tick: int
    fallbacks: Any = None  # from a shard, the addresses of others
    inputs_applied: int | None = None  # of the link before, if this one has followed a crossing

    @classmethod
    def unpack(cls, body: bytes, before: "Welcome | None" = None) -> "Welcome":
        welcome = unpack(body, "the welcome")
        try:
            if before is not None and welcome["schema_hash"] == before.schema_hash:
                schema = before.schema  # which a server need not send again
            else:
                schema = _schema_from(pack(welcome["schema"]))
            return cls(
                welcome["session"],
                welcome["world"],
                welcome["game"],
                welcome["audit"],
                schema,
                str(welcome["schema_hash"]),
                welcome["secret"],
                float(welcome["resume_s"]),
                int(welcome["commands_received"]),
                RoomInfo._from_plain(welcome["room"]),
                bool(welcome["spectator"]),
                welcome["pace"] == "lockstep",
                int(welcome["moves"]),
                welcome["answers"],
                {str(offer): str(name) for offer, name in welcome.get("assets", {}).items()},
                _TICK.check(welcome.get("tick", 0), "the tick"),
                welcome.get("fallbacks"),
                None if (applied := welcome.get("inputs_applied")) is None else int(applied),
            )
        except Exception as error:  # classes are made from it, which can fail in many ways
            raise PeerFault(f"the welcome is malformed: {error!r:.200}") from None
