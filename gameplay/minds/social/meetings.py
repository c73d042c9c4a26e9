"""Those who are in one place fall into talk: they warm to each other, gossip, and imitate."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.social import dealings
from gameplay.minds.social.bonds import FRIEND, LIKING, TRUST
from gameplay.sky.calendar import HOUR_S

if TYPE_CHECKING:
    from gameplay.minds.society import Society

_EVERY_S = 900  # in each place
_MOST_PAIRS = 16  # at once
_CIRCLE = 5
_WARMING = 0.12
_OUTSIDER = 0.01  # how readily someone of another district is imitated
_WHIM = 0.004  # how far a custom wanders by itself in an hour


def mingle(society: "Society") -> None:
    places, columns, rng = society._places, society._columns, society.world.rng
    due = ((places.meeting_s <= society.now_s) & (places.crowd >= 2)).nonzero()[0]
    pairs = 0
    for place in due[places.meeting_s[due].argsort()].tolist():
        places.meeting_s[place] = society.now_s + _EVERY_S
        there = ((columns.at == place) & ~columns.is_asleep).nonzero()[0].tolist()
        rng.shuffle(there)
        for first, second in itertools.islice(_paired(society, there), _MOST_PAIRS):
            keen = sum(columns.values.item(words.EXTRAVERSION, each) for each in (first, second))
            if rng.random() < 0.2 + 0.3 * keen:
                _hear_out(society, first, second)
                _hear_out(society, second, first)
                pairs += 1
        if pairs >= _MOST_PAIRS:
            break


def _paired(society: "Society", there: list[int]) -> Iterator[tuple[int, int]]:
    """Each turns to whomever it likes best of the few who stand nearest."""
    ids = society._columns.ids
    while len(there) >= 2:
        first = there.pop()
        likings = [society._bonds.liking(first, ids.item(n)) for n in there[-_CIRCLE:]]
        yield first, there.pop(likings.index(max(likings)) - len(likings))


def _hear_out(society: "Society", listener: int, teller: int) -> None:
    columns, who = society._columns, society._entities[teller].id
    mine, theirs = (columns.values[: words.METABOLISM, n].tolist() for n in (listener, teller))
    unlike = sum(abs(a - b) for a, b in zip(mine, theirs, strict=True)) / len(mine)
    affinity = 0.75 + 0.4 * mine[words.AGREEABLENESS] - 1.5 * unlike
    liking = society._bonds.liking(listener, who)
    warmth = _WARMING * max(affinity - liking, 0)
    dealings.note_meeting(society, listener, who)
    dealings.shift(society, listener, who, warmth, warmth / 2)
    gossips, picks, copies, custom = society.world.rng.random(4).tolist()
    if liking > FRIEND:
        dealings.tell(society, teller, listener, 1)
        if gossips < 0.5:
            _share_opinion(society, listener, teller, picks)
    # The outgoing set the tone, and the agreeable follow it.
    sway = theirs[words.EXTRAVERSION] * (0.5 + mine[words.AGREEABLENESS]) * (1 + liking)
    sway *= 1 if columns.district[listener] == columns.district[teller] else _OUTSIDER
    if copies < sway * society.world.tunables.imitation:
        row = words.CUSTOM_ROWS.start + int(custom * len(words.CUSTOMS))
        columns.values[row, listener] = theirs[row]


def _share_opinion(society: "Society", listener: int, teller: int, pick: float) -> None:
    """A friend's view of someone draws the listener's trust in them towards it."""
    bonds = society._bonds
    known = bonds.table[teller, : len(bonds.slots[teller])]
    weights = (known[:, TRUST] ** 2 + known[:, LIKING] ** 2).cumsum()
    if not len(weights) or not weights[-1]:
        return
    slot = int(weights.searchsorted(pick * weights[-1]))
    if (who := bonds.who.item(teller, slot)) != society._entities[listener].id:
        bond = bonds.bond(listener, who, society.now_s)
        bond[TRUST] += 0.25 * (known.item(slot, TRUST) - bond.item(TRUST))


def drift_customs(society: "Society", dt_s: float) -> None:
    customs = society._columns.values[words.CUSTOM_ROWS]
    customs += society.world.rng.normal(0, _WHIM * (dt_s / HOUR_S) ** 0.5, customs.shape)
    np.clip(customs, 0, 1, out=customs)
