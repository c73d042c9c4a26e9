"""Every mind's numbers. The last axis of each array is the mind, which keeps its place for good."""

from typing import Any

import numpy as np

from gameplay.minds.authoring.cast import Cast
from replication.jit import Array

LONG_AGO_S = -1e9
NOWHERE = NOTHING = -1


class Columns:
    ids: Array
    is_alive: Array
    character: Array
    district: Array
    band: Array  # of behaviour detail
    x: Array
    y: Array
    values: Array  # each name in `Layout.own`
    drive: Array  # how fast each need rises just now, per second
    held_s: Array  # for how long each sense's condition has held
    at: Array  # the place that it is in
    is_asleep: Array
    noticed: Array  # the player whom it last caught sight of
    startled_s: Array  # when it last noticed each kind of alarm
    haunts: Array  # the place in each slot
    danger: Array  # how dangerous it believes that place to be
    visited_s: Array
    is_busy: Array
    must_replan: Array
    thought_s: Array
    resolve: Array  # the score to beat, to interrupt its plan
    pursuit: Array  # what it is doing or on its way to, as an index into `Cast.pursuits`
    pursued_since_s: Array
    blocked_until_s: Array  # for each option that has proved impossible
    scores: Array  # of each option, when it last chose
    utilities: Array
    utility_s: Array  # when each action's utilities were worked out
    inputs: Array  # and from what

    def __init__(self, cast: Cast) -> None:
        layout, options = cast.layout, len(cast.options)
        self._blank: dict[str, tuple[tuple[int, ...], Any]] = {
            "ids": ((), 0),
            "is_alive": ((), True),
            "character": ((), 0),
            "district": ((), 0),
            "band": ((), 0),
            "x": ((), 0.0),
            "y": ((), 0.0),
            "values": ((len(layout.own),), 0.0),
            "drive": ((len(layout.needs),), 0.0),
            "held_s": ((len(layout.senses),), 0.0),
            "at": ((), NOWHERE),
            "is_asleep": ((), False),
            "noticed": ((), 0),
            "startled_s": ((len(cast.setting.alarms),), LONG_AGO_S),
            "haunts": ((layout.place_slots,), NOWHERE),
            "danger": ((layout.place_slots,), 0.0),
            "visited_s": ((layout.place_slots,), LONG_AGO_S),
            "is_busy": ((), False),
            "must_replan": ((), False),
            "thought_s": ((), LONG_AGO_S),
            "resolve": ((), 0.0),
            "pursuit": ((), NOTHING),
            "pursued_since_s": ((), 0.0),
            "blocked_until_s": ((options,), LONG_AGO_S),
            "scores": ((options,), -np.inf),
            "utilities": ((options,), 0.0),
            "utility_s": ((len(cast.actions),), LONG_AGO_S),
            "inputs": ((len(cast.inputs),), 0.0),
        }
        for name, (shape, value) in self._blank.items():
            setattr(self, name, np.full((*shape, 0), value))

    def __len__(self) -> int:
        return len(self.ids)

    def grow(self, count: int) -> None:
        for name, (shape, value) in self._blank.items():
            more = np.full((*shape, count), value)
            setattr(self, name, np.concatenate([getattr(self, name), more], axis=-1))

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in self._blank}
