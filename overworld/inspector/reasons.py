"""Why a session does or does not see an entity, and why an entity's authority last moved."""

import math
from typing import Any

from gameplay.engine.engine import Engine
from gameplay.engine.session import Session
from replication.authority.migration import Migration
from replication.netobjects.entity import Entity
from replication.netobjects.structs import BEHIND, KNOWN, NEW
from replication.synctree.layout import NodeLayout
from replication.synctree.nodes import Audience

_POLICIES = {
    Migration.SERVER: "Its type does not migrate, so it stays with the server.",
    Migration.NEAREST: "Its type goes to the nearest client that takes authority.",
    Migration.ON_REQUEST: "Its type goes to a client that asks for it.",
    Migration.PINNED: "Its type goes to the client that the game hands it to.",
}


def explain_sight(engine: Engine, session: Session, entity: Entity) -> dict[str, Any]:
    """`sees` is the state of the real scope. The reason is the first rule that decides."""
    pairs = engine.seats.pairs_of(session._seat)
    found = pairs[
        (pairs["slot"] == entity._slot) & ((pairs["state"] == NEW) | (pairs["state"] == KNOWN))
    ]
    is_in_scope = len(found) > 0
    should, why = _rule(engine, session, entity, is_in_scope)
    notes = []
    if should != is_in_scope:
        notes.append("That has just changed, and the scope follows in the next tick.")
    elif is_in_scope and (found["state"][0] == NEW or found["flags"][0] & BEHIND):
        what = "Its first state" if found["state"][0] == NEW else "Its latest change"
        notes.append(f"{what} is waiting, {_hold_up(engine, session)}.")
    return {
        "session": session.id,
        "name": session.name,
        "sees": is_in_scope and bool(found["state"][0] == KNOWN),
        "why": " ".join([why, *notes]),
    }


def _hold_up(engine: Engine, session: Session) -> str:
    if session.suspended:
        return "since the session has lost its link"
    if engine.seats.records["paced"][session._seat]:
        return "since the client is behind with its acknowledgements"
    tier = "its rate tier or " if engine.replicator.rules.rate_tiers else ""
    return f"for {tier}room in a budget of {session.budget_bytes_per_s:,.0f} bytes a second"


def _rule(engine: Engine, session: Session, entity: Entity, is_in_scope: bool) -> tuple[bool, str]:
    rule = entity.visibility
    if entity == session.avatar:
        return True, "It is the session's avatar."
    if entity.controller_id == session.id:
        return True, "The session controls it."
    if entity.authority_id == session.id:
        return True, "The session holds its authority."
    if rule.hidden:
        return False, "Its visibility is hidden."
    if rule.team is not None and rule.team != session.team:
        theirs = "no team" if session.team is None else f"team {session.team!r}"
        return False, f"It is visible only to team {rule.team!r}, and the session is on {theirs}."
    if not entity._table.layout.is_placed:
        return True, "It has no Transform, so no distance applies."
    if rule.always:
        return True, "Its visibility is always, so no distance applies."
    if (viewpoint := session.viewpoint) is None:
        return False, "The session has no avatar and no viewpoint."
    slot = engine.store.slots[entity._slot]
    metres, view_m = math.dist(viewpoint, (slot["x"], slot["y"])), session.view_m
    leave_m, away = view_m * engine.replicator.rules.leave_ratio, f"It is {metres:.1f} m away"
    if metres <= view_m:
        return True, f"{away}, within the view of {view_m:g} m."
    if metres <= leave_m and is_in_scope:
        return True, f"{away}. It came within {view_m:g} m, and stays until {leave_m:g} m."
    return False, f"{away}, beyond the view of {view_m:g} m."


def withheld(engine: Engine, session: Session, entity: Entity, node: NodeLayout) -> str | None:
    """Why a session that sees an entity is not sent this node."""
    if node.audience is Audience.EVERYONE:
        return None
    if node.audience is Audience.SERVER:
        return "never leaves the server"
    if node.audience is Audience.NEXT_AUTHORITY:
        return None if entity.authority_id == session.id else "only for its holder"
    if engine.store.showings.mask_of(entity._slot, session._seat) >> node.index & 1:
        return None
    if node.audience is Audience.SHOWN:
        return "not shown to this session"
    return None if entity.controller_id == session.id else "only for its controller"


def _party(party: tuple[int, str] | None) -> str:
    return "the server" if party is None else f"{party[1]} (session {party[0]})"


def explain_authority(engine: Engine, entity: Entity) -> dict[str, Any]:
    ledger, holder = engine.lender.ledger, engine.roster.by_id.get(entity.authority_id or 0)
    move, loan = ledger.last_moves.get(entity.id), ledger.loans.get(entity.id)
    if move is None:
        story = ["Its last move is not on record." if entity.epoch else "It has never moved."]
    else:
        ago_s = (engine.world.tick - move.tick) / engine.game.tick_hz
        went = f"went from {_party(move.giver)} to {_party(move.taker)}"
        if move.giver == move.taker:
            went = f"was given afresh to {_party(move.taker)}"
        story = [f"In tick {move.tick}, {ago_s:.1f} s ago, it {went}, because {move.why}."]
        if move.root_id != entity.id:
            story.append(f"It was attached to entity {move.root_id}, and moved with that.")
    if (shard := engine.store.foreign.get(entity.id)) is not None:
        story = [f"It is a clone of an entity that shard {shard} has."]
    elif loan is not None and loan.offeree is not None:
        story.append(f"It is on offer to {loan.offeree.session.name}.")
    elif holder is None:
        story.append(_POLICIES[entity._migration])
        if entity._migration is not Migration.SERVER:
            if not engine.lender.borrowers:
                story.append("No client in this world takes authority.")
            elif engine.tasks.keeps_home(entity):
                story.append("A task that is not portable keeps it on the server.")
    return {
        "holder": _party((holder.id, holder.name) if holder else None),
        "epoch": entity.epoch,
        "why": " ".join(story),
    }
