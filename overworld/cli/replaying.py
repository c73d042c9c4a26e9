"""`overworld replay`."""

import io
import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gameplay.engine.errors import ReplayError
from overworld.failure import FAILED, Failure
from overworld.replays import csv_export, writing
from overworld.replays.array_export import write_npz
from overworld.replays.blocks import VERSION, Kind
from overworld.replays.cursor import Cursor
from overworld.replays.replay import Replay, open_replay

Figures = dict[str, Any]

_MOST_MARKS_SHOWN = 20


def run(command: Callable[..., Figures | None], path: Path, as_json: bool, *given: Any) -> None:
    figures: Figures = {"ok": False, "ticks": 0}
    try:
        try:
            with open_replay(path) as replay:
                figures |= span_of(replay, replay.first_tick, replay.last_tick)
                found = command(replay, *given)
        except ReplayError as error:
            raise Failure(printable(str(error))) from None
        except OSError as error:
            raise Failure(error.strerror or str(error), FAILED) from None
    except Failure as failure:
        if as_json:
            print(json.dumps(figures | {"error": str(failure)}))
        raise
    if found is not None:
        figures |= {"ok": True} | found
        print(json.dumps(figures) if as_json else _worded(figures))


def span_of(replay: Replay, first: int, last: int) -> Figures:
    seconds = round((last - first) / replay.tick_hz, 3)
    return {"ticks": last - first, "first_tick": first, "last_tick": last, "seconds": seconds}


def printable(text: str) -> str:
    """Names and markers come from players, and must not steer the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def _worded(figures: Figures) -> str:
    lines, marks = [], figures.get("marks", [])
    for name, value in figures.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key} {count:,}" for key, count in value.items()) or "none"
        elif isinstance(value, bool):
            value = "yes" if value else "no"
        lines += [] if name == "marks" else [f"{name:12}{value}"]
    lines += [f"  tick {mark['tick']}: {mark['text']}" for mark in marks[:_MOST_MARKS_SHOWN]]
    if len(marks) > _MOST_MARKS_SHOWN:
        lines.append(f"  and {len(marks) - _MOST_MARKS_SHOWN} more")
    return "\n".join(map(printable, lines))


def info(replay: Replay) -> Figures:
    archive = replay._archive
    if archive.damage is not None:
        raise ReplayError(f"{archive.damage}. It can be played up to tick {replay.last_tick}.")
    sheets = zip(archive.header.schema.layouts, replay._cursor.seek(replay.last_tick), strict=True)
    return {
        "game": replay.game,
        "world": replay.world,
        "tick_hz": replay.tick_hz,
        "complete": replay.is_complete,
        "private": replay.is_private,
        "version": VERSION,
        "bytes": archive.size_bytes,
        "keyframes": len(archive.keys),
        "entities": {kind.name: len(sheet.ids) for kind, sheet in sheets if kind.name[:1] != "$"},
        "markers": dict(Counter(marker.kind for marker in replay.markers)),
        "marks": [each._asdict() for each in replay.markers if each.kind in ("mark", "gap")],
    }


def verify(replay: Replay) -> Figures:
    archive, events, good_tick = replay._archive, 0, None
    cursor = Cursor(archive)
    try:
        for tick in cursor.advance(replay.last_tick):
            events, good_tick = events + len(cursor.events), tick
        for head in archive.heads:
            if not head.raw_bytes or head.kind not in (Kind.KEY, Kind.DELTAS):
                with archive.reading(head):
                    archive.raw(head)
        markers = len(replay.markers)
        if archive.damage is not None:
            raise ReplayError(archive.damage)
    except ReplayError as error:
        rest = "" if good_tick is None else f". Its frames are good up to tick {good_tick}."
        raise ReplayError(f"{error}{rest}") from None
    counts = {"blocks": len(archive.heads), "events": events, "markers": markers}
    return {"complete": replay.is_complete} | counts


def cut(replay: Replay, out: Path, first: int | None, last: int | None) -> Figures:
    span = replay._span(first, last)
    writing.cut(replay, out, *span)
    return span_of(replay, *span) | {"out": str(out), "bytes": out.stat().st_size}


def export(
    replay: Replay,
    out: Path,
    table: str,
    types: list[str],
    first: int | None,
    last: int | None,
    every: int,
) -> Figures:
    span, suffix = replay._span(first, last), out.suffix.lower()
    if suffix not in (".csv", ".npz"):
        raise Failure(f"--out takes a name that ends in .csv or .npz, not {out.name!r}")
    if table != "entities" and (suffix == ".npz" or types or every > 1):
        raise Failure(f"--table {table} goes to a .csv file, with no --type or --every")
    layouts = (
        list(map(replay._layout, dict.fromkeys(types))) or replay._archive.header.schema.layouts
    )
    samples = replay._samples(*span, every)
    with writing.new_file(out, replay) as file:
        if suffix == ".npz":
            count = write_npz(replay, layouts, samples, file)
        else:
            rows = csv_export.entity_rows(replay, layouts, samples)
            if table == "events":
                rows = csv_export.event_rows(replay, replay.events(*span))
            elif table == "markers":
                rows = csv_export.marker_rows(replay._archive.markers(*span))
            with io.TextIOWrapper(io.BufferedWriter(file), "utf-8", newline="") as text:
                count = csv_export.write_csv(rows, text)
    return span_of(replay, *span) | {"out": str(out), "rows": count, "bytes": out.stat().st_size}
