"""What some minds have before them when they choose. A column is a mind."""

from typing import TYPE_CHECKING

import numpy as np

from gameplay.minds.authoring.layout import PEOPLE_IN_MIND
from gameplay.minds.social import bonds
from gameplay.minds.state.columns import NOWHERE
from gameplay.sky.calendar import HOUR_S
from replication.jit import Array

if TYPE_CHECKING:
    from gameplay.minds.society import Society

LONGEST_HR = 240  # that `since_hr` reads


class View:
    """`values` has every name that a formula can read, in the rows that `Layout.row` gives.

    The other arrays have a row for each slot.
    """

    def __init__(self, society: "Society", minds: Array) -> None:
        columns, places, layout = society._columns, society._places, society._cast.layout
        self.minds = minds
        self.character = columns.character[minds]
        self.x, self.y = x, y = columns.x[minds], columns.y[minds]
        haunts = columns.haunts[:, minds]
        haunts[0] = columns.at[minds]
        found, known, is_there = _people_in_mind(society, minds, x, y)
        people = society._people
        self.aims = np.concatenate([haunts, people.numbers[found]])
        self.exists = np.concatenate([haunts != NOWHERE, is_there])
        self.to_x = np.concatenate([places.x[haunts], people.x[found]])
        self.to_y = np.concatenate([places.y[haunts], people.y[found]])
        self.exists[0], self.to_x[0], self.to_y[0] = True, x, y
        self.m_per_hr = society._kit._pace_m_s(society) / society._speed * HOUR_S
        self.travel_hr = np.hypot(self.to_x - x, self.to_y - y) / self.m_per_hr
        last_s = np.concatenate([columns.visited_s[:, minds], known[bonds.MET_S]])
        stock, stocked = layout.stock_reads
        value, owner = layout.their_reads
        others = people.minds[found][owner]
        self.values = np.concatenate(
            [
                columns.values[:, minds],
                self.travel_hr,
                np.minimum((society.now_s - last_s) / HOUR_S, LONGEST_HR),
                columns.danger[:, minds],
                places.crowd[haunts],
                *known[: bonds.MET_S],
                places.stocks[stock[:, None], haunts[stocked]],
                columns.values[value[:, None], others] * (others >= 0),
            ]
        )


def _people_in_mind(
    society: "Society", minds: Array, x: Array, y: Array
) -> tuple[Array, Array, Array]:
    """For each slot: its person's index in `People`, the bond's fields, and whether it is filled.

    Those who are near, dear or promising come to mind first, with a good deal of chance.
    """
    people, members = society._people, society._cast.members
    width = max(max(len(society._bonds.slots[mind]) for mind in minds.tolist()), PEOPLE_IN_MIND)
    who, table = society._bonds.who[minds, :width], society._bonds.table[minds, :width]
    index = people.numbers.searchsorted(who)
    is_about = (people.numbers[index] == who) & people.is_free[index]
    far_m = np.hypot(people.x[index] - x[:, None], people.y[index] - y[:, None])
    pull = table[..., bonds.LIKING] + table[..., bonds.HOPE] + np.abs(table[..., bonds.DEBT])
    pull += society.world.rng.random(who.shape) - far_m / 100
    fits = members[:, people.tags[index]] & is_about
    best = np.where(fits, -pull, np.inf).argsort(kind="stable")[..., :PEOPLE_IN_MIND]
    slots, each = best.transpose(0, 2, 1).reshape(-1, len(minds)), np.arange(len(minds))
    groups = np.arange(len(slots))[:, None] // PEOPLE_IN_MIND
    return index[each, slots], table[each, slots].transpose(2, 0, 1), fits[groups, each, slots]
