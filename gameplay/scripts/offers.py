"""Missions that start when enough players stand at a place."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.markers.guide import Guide
from gameplay.markers.kit import Markers
from gameplay.senses.watchers import Watchers
from gameplay.terrain.places import point_of

RADIUS_M = 5.0


@dataclass(frozen=True)
class Offer:
    at: Any
    players: int
    label: str


class Offered:
    """By session id. Sessions are not saved, so neither is this."""

    def __init__(self) -> None:
        self.shown: dict[int, int] = {}  # the id of the avatar that has the blips
        self.must_leave: set[tuple[int, str]] = set()  # so that a mission does not start at its end


def parties(
    world: ow.World, offers: Mapping[str, Offer], busy: set[ow.Session]
) -> Iterator[tuple[str, list[ow.Session]]]:
    """Show the offers to those who are free, and give each group that has gathered at one."""
    offered, watchers = world.resource(Offered), Watchers.of(world)
    _show(world, offered, offers, watchers.sessions, busy)
    inside = set()
    for name, offer in offers.items():
        x, y = point_of(world, offer.at)
        near = np.flatnonzero(np.hypot(watchers.x - x, watchers.y - y) <= RADIUS_M)
        here = [watchers.sessions[n] for n in near if watchers.sessions[n].avatar is not None]
        inside |= {(session.id, name) for session in here}
        offered.must_leave |= {(session.id, name) for session in here if session in busy}
        free = [session for session in here if (session.id, name) not in offered.must_leave]
        if len(free) >= offer.players:
            busy.update(free[: offer.players])
            yield name, free[: offer.players]
        else:
            for session in filter(_has_guide, free):
                line = f"{offer.label}: waiting for {offer.players - len(free)} more."
                Markers.say(world, session.avatar, line, seconds=1)
    offered.must_leave &= inside


def _has_guide(session: ow.Session) -> bool:
    return session.avatar is not None and session.avatar.has_node(Guide)


def _show(
    world: ow.World,
    offered: Offered,
    offers: Mapping[str, Offer],
    sessions: list[ow.Session],
    busy: set[ow.Session],
) -> None:
    before, offered.shown = offered.shown, {}
    for session in filter(_has_guide, sessions):
        avatar = session.avatar
        if session not in busy:
            offered.shown[session.id] = avatar.id
        if offered.shown.get(session.id) == before.get(session.id):
            continue
        for name, offer in offers.items():
            key, at = f"start {name}"[:64], point_of(world, offer.at)
            if session in busy:
                Markers.unmark(world, avatar, key)
            else:
                Markers.mark(world, avatar, key, at, label=offer.label, radius_m=RADIUS_M)
