"""Crash reports. They are made from what a world keeps anyway, so a sound tick pays nothing."""

import importlib.metadata
import json
import logging
import os
import platform
import re
import traceback
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from gameplay.engine.engine import Engine
from gameplay.engine.session import Session
from gameplay.engine.whereabouts import whereabouts
from overworld.admin.private_files import write_new

log = logging.getLogger("overworld")

KEPT_REPORTS = 20
MAX_REPORT_BYTES = 262_144
MOST_FAULTS = 100  # in one run of the server
_MOST_SESSIONS = 64
_MOST_TEXT_CHARS = 16_384
_HIDDEN = "[hidden]"
_NAME = re.compile(r"crash-\d{8}T\d{6}\.\d{6}Z\.json")
_SECRET_VARIABLE = re.compile("TOKEN|KEY|SECRET|PASSW", re.IGNORECASE)
_JWT = r"eyJ[\w-]+\.[\w-]+\.[\w-]*"
_LONGEST_TYPED = 512
_SHORTEST_SECRET = 6  # hiding every "1" or "yes" would leave nothing to read


class Crashes:
    """A fault that comes again from the same line gets no second report."""

    def __init__(self, folder: Path, server_seed: int, secrets: list[str]) -> None:
        self._folder = folder
        self._server_seed = server_seed
        self._secrets = secrets
        self._seen: set[object] = set()

    def report(self, engine: Engine, culprit: str, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        fault = culprit, type(error), (frames and (frames[-1].filename, frames[-1].lineno)) or None
        if fault in self._seen or len(self._seen) >= MOST_FAULTS:
            return
        self._seen.add(fault)
        now = datetime.now(UTC)
        path = self._folder / f"crash-{now:%Y%m%dT%H%M%S.%f}Z.json"
        try:
            write_new(path, _fitted(self._describe(engine, culprit, error, now)))
            reports = sorted(p for p in self._folder.iterdir() if _NAME.fullmatch(p.name))
            for old in reports[:-KEPT_REPORTS]:
                old.unlink(missing_ok=True)
        except Exception as problem:  # the world is broken already, and must not be made worse
            log.error("Could not write a crash report in %s: %s", self._folder, problem)
        else:
            log.error("Wrote a crash report to %s", path)

    def _describe(
        self, engine: Engine, culprit: str, error: BaseException, now: datetime
    ) -> dict[str, Any]:
        tunables = engine.world.tunables
        variables = (value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name))
        hidden = [tunables._to_plain()[name] for name in tunables._server_only]
        sent = (
            command._values[name]
            for *_, command in engine.commands.recent
            for name, field in command._fields.items()
            if field.is_variable
        )
        typed = [text for text in sent if isinstance(text, str) and len(text) <= _LONGEST_TYPED]
        secret = _pattern_of([*self._secrets, *variables, *_texts_in(hidden), *typed])
        trace = secret.sub(_HIDDEN, "".join(traceback.format_exception(error)))
        if len(trace) > _MOST_TEXT_CHARS:
            trace = f"{trace[: _MOST_TEXT_CHARS // 2]}\n...\n{trace[-_MOST_TEXT_CHARS // 2 :]}"
        session_id = whereabouts().get("session")
        sessions = sorted(engine.roster.by_id.values(), key=lambda each: each.id != session_id)
        return {
            "version": 1,
            "time": now.isoformat(timespec="seconds"),
            "overworld": importlib.metadata.version("overworld"),
            "python": platform.python_version(),
            "game": engine.game.name,
            "world": engine.world.name,
            "seed": self._server_seed,
            "world_seed": str(engine.world.seed),  # which is too long for most readers' numbers
            "tick": engine.tick,
            "session": session_id,
            "failed": culprit,
            "traceback": trace.splitlines(),
            "entities": len(engine.store.slot_by_id),
            "sessions": len(sessions),
            "tunables": tunables._shared(),
            "commands": [_command(*each) for each in engine.commands.recent],
            "inputs": [_inputs(engine, session) for session in sessions[:_MOST_SESSIONS]],
        }


def _texts_in(value: object) -> Iterable[str]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
    else:
        yield str(value)


def _pattern_of(secrets: list[str]) -> re.Pattern[str]:
    forms = {form for secret in secrets for form in (secret, repr(secret)[1:-1])}
    long = sorted((form for form in forms if len(form) >= _SHORTEST_SECRET), key=len, reverse=True)
    return re.compile("|".join([*map(re.escape, long), _JWT]))


def _command(tick: int, session_id: int, command: Any) -> dict[str, Any]:
    """What players type may be a password, so only numbers and choices are kept."""
    fields = {
        name: _HIDDEN if command._fields[name].is_variable else value
        for name, value in command._to_plain().items()
    }
    return {"tick": tick, "session": session_id, "name": command.type_name, "fields": fields}


def _inputs(engine: Engine, session: Session) -> dict[str, Any]:
    return {
        "session": session.id,
        "name": session.name,
        "recent": engine.inputs.recent(session._seat),
    }


def _fitted(report: dict[str, Any]) -> str:
    while len(text := json.dumps(report, indent=1, default=repr)) > MAX_REPORT_BYTES:
        parts = "inputs", "commands", "tunables", "traceback"
        largest = max(parts, key=lambda part: len(json.dumps(report[part], default=repr)))
        items = report[largest]
        report[largest] = {} if isinstance(items, dict) else items[: len(items) // 2]
        report["is_cut_short"] = True
    return text
