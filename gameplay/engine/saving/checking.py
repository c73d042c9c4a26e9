"""Refusing a saved world that no server would have written, before any of it reaches an engine."""

from typing import Any

import numpy as np

from gameplay.engine.game import MAX_TICK_HZ
from gameplay.engine.saving.document import SavedType, SavedWorld
from gameplay.engine.saving.shapes import COUNT, ID, MapOf, check_shape
from replication.netobjects.schema import STATE_TYPE
from replication.synctree.cells import checked_cell
from replication.synctree.containers import Container, Map, container_from
from replication.synctree.fields import field_from

_TEAM = None, str | int
_ROOM = {
    "code": str,
    "label": str,
    "seats": (None, COUNT),
    "listed": bool,
    "locked": bool,
    "empty_s": (None, float | int),
}
_SESSION = {
    "id": COUNT[1:],
    "name": str,
    "account": (None, str),
    "is_spectator": bool,
    "team": _TEAM,
    "avatar": (None, ID),
    "data": [bytes],
}
_FACTS = {
    **dict.fromkeys(("tick", "running_ticks", "last_session", "last_timer"), COUNT),
    "migrations": [str],
    "tick_hz": float,
    "is_paused": bool,
    "seed": int,
    "room": _ROOM,
    "options": MapOf(str, object),
    "teams": [_TEAM],
    "sessions": [_SESSION],
    "attachments": [ID],
    "types": [{"name": str, "count": COUNT, "owned": COUNT, "dying": [COUNT]}],
}


def check_world(saved: SavedWorld) -> None:
    """Numbers in columns are left alone, since each tick brings those into range."""
    check_shape(facts := saved.facts, _FACTS, "the world")
    sessions = [session["id"] for session in facts["sessions"]]
    _require(0 < facts["tick_hz"] <= MAX_TICK_HZ, "its tick rate is out of range")
    _require(facts["room"].keys() == _ROOM.keys(), "its room has an unknown setting")
    _require(len(set(sessions)) == len(sessions), "a session is there twice")
    _require(max(sessions, default=0) <= facts["last_session"], "a session has yet to begin")
    _require(len({each.kind.name for each in saved.types}) == len(saved.types), "a type is twice")
    living = [_check_type(each, sessions, len(facts["teams"])) for each in saved.types]
    ids = np.concatenate([[0], *living])
    _require(len(np.unique(ids)) == len(ids), "two entities have one id")
    for *numbers, _ in saved.timers:
        check_shape(numbers, [COUNT], "a timer")
    check_shape([entity_id for entity_id, _ in saved.queued], [(None, ID)], "the queue")


def _require(is_so: object, otherwise: str) -> None:
    if not is_so:
        raise ValueError(otherwise)


def _check_type(saved: SavedType, sessions: list[int], teams: int) -> Any:
    """Returns the ids of those that are not dying."""
    name, own, dying = saved.about["name"], saved.own, saved.about["dying"]
    lengths = set(map(len, [*own.values(), *saved.columns.values()]))
    _require(lengths == {saved.count}, f"a column of {name} has the wrong length")
    _require(name != STATE_TYPE or (saved.count, dying) == (1, []), "it has no single state")
    _require(len(set(dying)) == len(dying), f"a {name} dies twice")
    _require(np.isin(own["controller"], [0, *sessions]).all(), f"a {name}'s session is missing")
    ranges = {"id": ID, "epoch": COUNT, "always": range(2), "hidden": range(2)}
    for key, allowed in (ranges | ({"team": range(teams)} if "team" in own else {})).items():
        is_within = (own[key] >= allowed.start) & (own[key] < allowed.stop)
        _require(is_within.all(), f"a {name}'s {key} is out of range")
    for path, column in saved.columns.items():
        if isinstance(column, list):
            _check_objects(saved.about["fields"][path], column, f"{name}.{path}")
    return np.delete(own["id"], dying)


def _check_objects(described: dict[str, Any], column: list[Any], label: str) -> None:
    if "item" not in described:
        field = field_from(described)
        for value in column:
            field.check(value, label)
        return
    container = container_from(described)
    for rows in column:
        _require(type(rows) is (dict if isinstance(container, Map) else list), f"{label} is bad")
        container.check_length(len(rows), label)
        for key in rows if isinstance(container, Map) else ():
            checked_cell(container.key, key, label)  # type: ignore[attr-defined]
        for row in rows.values() if isinstance(container, Map) else rows:
            _check_row(container, row, label)


def _check_row(container: Container[Any], row: Any, label: str) -> None:
    shape, fields = container.shape, list(container.shape.fields.values())
    shape.from_sent(row[: len(fields)], label)
    for at, exact in zip(shape.reals, row[len(fields) :], strict=True):
        fields[at].check(exact, label)
