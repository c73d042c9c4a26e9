"""One entity as rows: its sync tree, its task trees, and the panels of the game and its kits."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.session import Session
from gameplay.engine.tasks.lanes import CHILD_NODES, KIND, TREE_FIELDS
from gameplay.engine.tasks.task import Task
from overworld.inspector.reasons import explain_authority, explain_sight, withheld
from replication.netobjects.entity import Entity
from replication.synctree.layout import NodeLayout
from replication.synctree.nodes import Audience

MAX_ROWS = 400  # in a panel
MAX_DEPTH = 8
MAX_VALUE_CHARS = 200

Row = dict[str, Any]


def describe_entity(engine: Engine, entity: Entity, session: Session | None) -> dict[str, Any]:
    roots, controller = entity._table.layout.roots.values(), entity.controller
    nodes = (row for node in roots for row in _node_rows(engine, entity, node, session, 0))
    panels = [_panel("Sync tree", nodes)]
    if entity._table.layout.index in engine.tasks.lanes:
        tasks = engine.tasks.forest_of(entity).roots
        panels.insert(0, _panel("Tasks", (row for task in tasks for row in _task_rows(task, 0))))
    theirs = []
    for title, function in engine.game._panels:
        try:
            if (shown := function(engine.world, entity)) is not None:
                theirs.append(_panel(title, _rows_within(shown, 0)))
        except Exception as error:  # looking must not count as a fault of the world's
            theirs.append(_panel(title, [_row(0, "failed", f"{type(error).__name__}: {error}")]))
    slot = engine.store.slots[entity._slot]
    return {
        "id": entity.id,
        "type": entity.type_name,
        "at": [float(slot["x"]), float(slot["y"])] if entity._table.layout.is_placed else None,
        "controller": controller and controller.name,
        "authority": explain_authority(engine, entity),
        "sight": session and explain_sight(engine, session, entity),
        "panels": theirs + panels,
    }


def _panel(title: str, rows: Iterable[Row]) -> dict[str, Any]:
    kept = list(itertools.islice(rows, MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        kept[-1] = _row(0, "...", f"only the first {MAX_ROWS} rows are shown")
    return {"title": title, "rows": kept}


def _row(depth: int, name: object, value: object = "", **more: object) -> Row:
    if isinstance(value, Entity):
        more["entity"], value = value.id, f"{value.type_name} {value.id}"
    elif isinstance(value, float | np.floating):
        value = f"{value:.3f}".rstrip("0").rstrip(".")
    return {"depth": depth, "name": _short(name), "value": _short(value), **more}


def _short(value: object) -> str:
    text = str(value)
    return text if len(text) <= MAX_VALUE_CHARS else f"{text[:MAX_VALUE_CHARS]}..."


def _rows_within(value: Any, depth: int) -> Iterator[Row]:
    if not isinstance(value, Mapping | list | tuple):
        yield _row(depth, "", value)
        return
    for name, item in value.items() if isinstance(value, Mapping) else enumerate(value):
        yield from _value_rows(name, item, depth)


def _value_rows(name: object, value: Any, depth: int) -> Iterator[Row]:
    if isinstance(value, Mapping | list | tuple) and value:
        yield _row(depth, name, "" if depth < MAX_DEPTH else "...")
        yield from _rows_within(value, depth + 1) if depth < MAX_DEPTH else ()
    else:
        yield _row(depth, name, value)


def _node_rows(
    engine: Engine, entity: Entity, node: NodeLayout, session: Session | None, depth: int
) -> Iterator[Row]:
    audience = "" if node.audience is Audience.EVERYONE else node.audience.name.lower()
    traits = [audience.replace("_", " "), f"{node.rate_hz:g} Hz" if node.rate_hz else ""]
    why_not = session and withheld(engine, session, entity, node)
    name, is_tasks = node.path.rpartition(".")[2], node.traits.get("kind") == KIND
    said = why_not or ", ".join(filter(None, traits)) or "everyone"
    yield _row(depth, name, said, heading=True, withheld=bool(why_not))
    for field_name, lane in node.lanes.items():
        if lane.field.is_container:
            items = entity._table.objects[lane.index][entity._find_row()]
            yield from _value_rows(field_name, lane.field.to_plain(items), depth + 1)
        elif not (is_tasks and field_name in TREE_FIELDS):
            yield from _value_rows(field_name, entity._read_lane(lane), depth + 1)
    for child_name, child in node.children.items():
        if not (is_tasks and child_name in CHILD_NODES):
            yield from _node_rows(engine, entity, child, session, depth + 1)


def _task_rows(task: Task, depth: int) -> Iterator[Row]:
    place = "" if depth else f"{task.channel} {task.priority}, "
    yield _row(depth, task.type_name, f"{place}{task.status}", heading=True)
    for name, value in task.fields.items() if task.status != "pending" else ():
        yield from _value_rows(name, value, depth + 1)
    for child in task.children:
        yield from _task_rows(child, depth + 1)
