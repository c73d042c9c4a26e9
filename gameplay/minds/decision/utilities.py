"""Every option's utility for many minds at once, and the first of the three checks."""

from typing import TYPE_CHECKING

import numpy as np

from gameplay.minds.authoring.models import TIERS
from gameplay.minds.decision.view import View
from replication.jit import Array

if TYPE_CHECKING:
    from gameplay.minds.society import Society

CACHE_S, CACHE_SHARE = 300, 0.15
FARTHEST_HR = 4
_URGENT_FROM, _DESPERATE_AT = 0.7, 0.95
_TIERS = np.arange(len(TIERS) + 1)[:, None, None]


def weigh(society: "Society", view: View) -> tuple[Array, Array]:
    """Each option's utility, and whether it is open: the character's own, within reach, and with
    a precondition that holds, but for belongings that a plan could fetch.
    """
    cast, columns, minds, now_s = society._cast, society._columns, view.minds, society.now_s
    can = cast.can[:, view.character]
    is_open = can[cast.action_of] & (view.exists & (view.travel_hr < FARTHEST_HR))[cast.slot_of]
    is_open &= columns.blocked_until_s[:, minds] <= now_s

    worked_out_s, then, inputs = (
        columns.utility_s[:, minds],
        columns.inputs[:, minds],
        view.values[cast.inputs],
    )
    is_stale = (now_s - worked_out_s >= CACHE_S) | ~cast.is_cached[:, None]
    if not is_stale.all():
        rows, which = (np.abs(inputs - then) > CACHE_SHARE * np.abs(then)).nonzero()
        is_stale[cast.input_owners[rows], which] = True

    fresh, is_done = np.zeros(is_open.shape), np.zeros((len(cast.actions), 1), np.bool_)
    is_wanted = np.logical_or.reduceat(is_open.any(1), cast.first_options).tolist()
    is_due = (is_stale & can).any(1).tolist()
    for action, wanted, due in zip(cast.actions, is_wanted, is_due, strict=True):
        if wanted and action.is_open is not None:
            own = is_open[action.options]
            own &= action.is_open(view.values)
            wanted = bool(np.count_nonzero(own))
        if wanted and due:
            fresh[action.options] = action.utility(view.values)
            is_done[action.index] = True

    is_new = is_stale & is_done
    columns.utility_s[:, minds] = np.where(is_new, now_s, worked_out_s)
    columns.inputs[:, minds] = np.where(is_new[cast.input_owners], inputs, then)
    utilities = np.where(is_new[cast.action_of], fresh, columns.utilities[:, minds])
    columns.utilities[:, minds] = utilities
    return utilities, is_open


def urgency_below(society: "Society", view: View) -> Array:
    """For each option, from 0 to 1: how urgent the worst need of a lower tier is."""
    cast = society._cast
    urgency = (view.values[cast.layout.need_rows] - _URGENT_FROM) / (_DESPERATE_AT - _URGENT_FROM)
    is_lower = cast.tier[:, view.character] < _TIERS
    worst: Array = np.minimum((urgency * is_lower).max(1, initial=0), 1)[cast.tier_of]
    return worst
