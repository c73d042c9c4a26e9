"""Who crosses a border together: all that is attached, and a player with all that they control."""

from dataclasses import dataclass, field

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.session import Session
from replication.netobjects.entity import Entity, ground_point
from replication.netobjects.structs import ALIVE, NO_SEAT


@dataclass
class Party:
    entities: dict[int, Entity] = field(default_factory=dict)
    sessions: dict[Session, None] = field(default_factory=dict)
    host_shard: int = 0  # that has what some of it is attached to, if that is another

    def place(self, engine: Engine) -> tuple[float, float] | None:
        """That of its first player's vehicle, or else of that player, or else of its root."""
        root_of = engine.lender.attachments.root_of
        for session in sorted(self.sessions, key=lambda each: each.id):
            avatar = session.avatar
            if avatar and avatar.id in self.entities and root_of(avatar)._table.layout.is_placed:
                return ground_point(root_of(avatar), "a party")
            if (viewpoint := session.viewpoint) is not None:
                return viewpoint
        roots = (root_of(self.entities[each]) for each in sorted(self.entities))
        placed = (root for root in roots if root._table.layout.is_placed)
        return next((ground_point(root, "a party") for root in placed), None)


def party_of(engine: Engine, first: Entity | Session) -> Party:
    store, attachments, party = engine.store, engine.lender.attachments, Party()
    waiting = [first]
    for one in waiting:
        if isinstance(one, Session):
            if one not in party.sessions:
                party.sessions[one] = None
                slots = np.flatnonzero(store.slots["seat"][: store.slots_used] == one._seat)
                waiting += map(store.handle_of, slots[store.state_of[slots] == ALIVE].tolist())
        elif one.id not in party.entities:
            for member in attachments.group_of(attachments.root_of(one)):
                if member.id in store.foreign:
                    party.host_shard = store.foreign[member.id]
                elif member.alive:
                    party.entities[member.id] = member
                    if (seat := store.slots["seat"].item(member._slot)) != NO_SEAT:
                        waiting.append(engine.roster.by_seat[seat])
    return party
