"""Disturbances: who hears them, and who sees who did it."""

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np

from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.messages import Percept
from gameplay.senses.disturbances import Disturbance
from gameplay.senses.sight import EYES_M
from gameplay.terrain.kit import Terrain
from replication.jit import Array

if TYPE_CHECKING:
    from gameplay.minds.society import Society

_MOST_SOUNDS, _MOST_SCENES = 64, 4  # at once: in all, and with witnesses
_MOST_WITNESSES = 24  # of each
_SAME_SCENE_S = 120
_HAZARD_S = 1800
_WAKING_NOISE = 0.5


def note(society: "Society", event: Disturbance) -> None:
    by = 0 if event.by is None else society.number_of(event.by)
    society._sounds.append((event.kind, event.x, event.y, event.heard_m, event.seen_m, by))


def witness(society: "Society") -> list[Percept]:
    """Most sounds reach nobody who is not startled already, so those are found together."""
    if not (sounds := list(itertools.islice(society._sounds, _MOST_SOUNDS))):
        return []
    columns, alarms = society._columns, society._cast.setting.alarms
    x, y, heard_m, seen_m = np.array([sound[1:5] for sound in sounds]).T[..., None]
    far_m = np.sqrt((columns.x - x) ** 2 + (columns.y - y) ** 2)
    loudness = np.maximum(heard_m - far_m, 0) / np.maximum(heard_m, 1e-9)
    np.maximum(columns.values[words.NOISE], loudness.max(0), out=columns.values[words.NOISE])
    hears = loudness > columns.is_asleep * _WAKING_NOISE
    may_see = (far_m < seen_m) & ~columns.is_asleep
    notices = (hears | may_see) & columns.is_alive
    calm_by_s, rows = society.now_s - _SAME_SCENE_S, {kind: n for n, kind in enumerate(alarms)}
    percepts, scenes = list[Percept](), 0
    for n, is_noticed in enumerate(notices.any(1).tolist()):
        if scenes == _MOST_SCENES or len(percepts) >= _MOST_WITNESSES:
            break
        kind, at_x, at_y, _, _, by = sound = society._sounds.popleft()
        if (rule := alarms.get(kind)) is not None and rule.hazard_m:
            society._places.add_hazard(at_x, at_y, rule.hazard_m, society.now_s + _HAZARD_S)
        if rule is None or not is_noticed:
            continue
        startled_s = columns.startled_s[rows[kind]]
        if len(minds := (notices[n] & (startled_s < calm_by_s) & (columns.ids != by)).nonzero()[0]):
            minds = minds[far_m[n, minds].argsort(kind="stable")[:_MOST_WITNESSES]]
            sees = may_see[n, minds] & _has_line(society, minds, at_x, at_y)
            knows, scenes = sees | hears[n, minds], scenes + 1
            startled_s[minds[knows]] = society.now_s
            percepts += _accounts(society, sound, minds[knows], sees[knows])
    return percepts


def _accounts(society: "Society", sound: Any, minds: Array, sees: Array) -> list[Percept]:
    kind, x, y, _, _, by = sound
    rule, place = society._cast.setting.alarms[kind], society._places.name_near(x, y)
    story, percepts = society._new_story(), []
    for mind, who in zip(minds.tolist(), (by * sees).tolist(), strict=True):
        text = rule.text.replace("{who}", society.name_of(who)).replace("{place}", place)
        blame = rule.feeling / 2 if who else 0
        felt = rule.feeling, who, place, blame, blame, rule.danger
        percepts.append(Percept(mind, kind, text, *felt, x, y, story=story))
    return percepts


def _has_line(society: "Society", minds: Array, x: float, y: float) -> Array:
    if society.world.kit(Terrain) is None:
        return np.ones(len(minds), np.bool_)
    ground, xs, ys = Terrain.of(society.world), society._columns.x[minds], society._columns.y[minds]
    eyes = np.column_stack([xs, ys, ground.height(xs, ys) + EYES_M])
    return np.asarray(ground.ray(eyes, (x, y, ground.height(x, y) + 1)) == 1)
