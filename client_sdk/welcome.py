"""The server's answer to a hello."""

import functools
from dataclasses import dataclass, field
from typing import Any

from gameplay.engine.rooms import RoomInfo
from gameplay.engine.tasks.lanes import KIND
from gameplay.engine.tasks.node import Tasks
from netcore.closing import PeerFault
from netcore.messages import pack, unpack
from replication.netobjects.schema import Schema
from replication.synctree.fields import DeclarationError


@functools.lru_cache(maxsize=16)
def _schema_from(packed: bytes) -> Schema:
    return Schema.from_description(unpack(packed, "the schema"), {KIND: Tasks})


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
                int(welcome.get("tick", 0)),
                welcome.get("fallbacks"),
                None if (applied := welcome.get("inputs_applied")) is None else int(applied),
            )
        except (LookupError, TypeError, ValueError, AttributeError, DeclarationError) as error:
            raise PeerFault(f"the welcome is malformed: {error!r}") from None
