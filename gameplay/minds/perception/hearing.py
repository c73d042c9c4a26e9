"""Disturbances: who hears them, and who sees who did it."""

from typing import TYPE_CHECKING

import numpy as np

from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.messages import Percept
from gameplay.senses.disturbances import Disturbance
from gameplay.senses.sight import EYES_M
from gameplay.terrain.kit import Terrain
from replication.jit import Array

if TYPE_CHECKING:
    from gameplay.minds.society import Society

_MOST_SOUNDS, _MOST_WITNESSES = 8, 24  # at once, and of each
_SAME_SCENE_S = 120
_HAZARD_S = 1800
_WAKING_NOISE = 0.5


def note(society: "Society", event: Disturbance) -> None:
    by = 0 if event.by is None else society.number_of(event.by)
    society.sounds.append((event.kind, event.x, event.y, event.heard_m, event.seen_m, by))


def witness(society: "Society") -> list[Percept]:
    count = min(len(society.sounds), _MOST_SOUNDS)
    return [each for _ in range(count) for each in _spread(society, *society.sounds.popleft())]


def _spread(
    society: "Society", kind: str, x: float, y: float, heard_m: float, seen_m: float, by: int
) -> list[Percept]:
    columns, alarms = society.columns, society.cast.setting.alarms
    far_m = np.hypot(columns.x - x, columns.y - y)
    loudness = np.maximum(1 - far_m / heard_m, 0) if heard_m else np.zeros(len(far_m))
    np.maximum(columns.values[words.NOISE], loudness, out=columns.values[words.NOISE])
    if (rule := alarms.get(kind)) is None:
        return []
    if rule.hazard_m:
        society.places.add_hazard(x, y, rule.hazard_m, society.now_s + _HAZARD_S)
    startled_s = columns.startled_s[list(alarms).index(kind)]
    hears = loudness > columns.is_asleep * _WAKING_NOISE
    may_see = (far_m < seen_m) & ~columns.is_asleep
    is_open = columns.is_alive & (columns.ids != by) & (startled_s < society.now_s - _SAME_SCENE_S)
    minds = ((hears | may_see) & is_open).nonzero()[0]
    if not len(minds := minds[far_m[minds].argsort(kind="stable")[:_MOST_WITNESSES]]):
        return []
    sees = may_see[minds] & _has_line(society, minds, x, y)
    place, story, percepts = society.places.name_near(x, y), society.new_story(), []
    for mind, saw in zip(minds.tolist(), sees.tolist(), strict=True):
        if saw or hears[mind]:
            startled_s[mind], who = society.now_s, by * saw
            text = rule.text.replace("{who}", society.name_of(who)).replace("{place}", place)
            blame = rule.feeling / 2 if who else 0
            felt = rule.feeling, who, place, blame, blame, rule.danger
            percepts.append(Percept(mind, kind, text, *felt, x, y, story=story))
    return percepts


def _has_line(society: "Society", minds: Array, x: float, y: float) -> Array:
    if society.world.kit(Terrain) is None:
        return np.ones(len(minds), np.bool_)
    ground, xs, ys = Terrain.of(society.world), society.columns.x[minds], society.columns.y[minds]
    eyes = np.column_stack([xs, ys, ground.height(xs, ys) + EYES_M])
    return np.asarray(ground.ray(eyes, (x, y, ground.height(x, y) + 1)) == 1)
