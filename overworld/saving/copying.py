"""Looking at a file of saves, and copying one of them to a new file. Neither needs the game."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from gameplay.engine.errors import SaveError
from overworld.saving.archive import IDS, Archive, chunk_key, save_key, sealed
from overworld.saving.sqlite_store import SqliteStore
from replication.naming import unknown


@contextlib.contextmanager
def _opened(path: Path, *, only_looks: bool) -> Iterator[Archive]:
    archive = Archive(SqliteStore(path, only_looks=only_looks)).open()
    with contextlib.closing(archive.store):
        yield archive


def list_saves(path: Path) -> list[dict[str, Any]]:
    """Each save, the oldest first, with every checksum checked."""
    with _opened(path, only_looks=True) as archive:
        return [_described(archive, number) for number in archive.numbers]


def _described(archive: Archive, number: int) -> dict[str, Any]:
    try:
        save = archive.verified(number)
    except SaveError as error:
        return {"number": number, "ok": False, "problem": str(error)}
    worlds = {name: {"tick": w["tick"], "is_open": w["is_open"]} for name, w in save.worlds.items()}
    return {"number": number, "ok": True, "game": save.game, "saved": save.when, "worlds": worlds}


def copy_save(path: Path, number: int | None, to: Path, without: Iterable[str]) -> int:
    """Returns the number of the save that was copied: by default, the newest."""
    if to.exists():
        raise SaveError(f"{to} exists already, and a copy replaces nothing")
    with _opened(path, only_looks=True) as source:
        number = max(source.numbers, default=0) if number is None else number
        if number not in source.numbers:
            held = ", ".join(map(str, source.numbers)) or "none"
            raise SaveError(f"{path} has no save {number}. It has: {held}.")
        try:
            save = source.manifest(number)
            for name in set(without) - save.worlds.keys():
                raise SaveError(unknown("it", "world", name, save.worlds))
            save = replace(save, worlds={n: w for n, w in save.worlds.items() if n not in without})
            for what, digest in save.chunks():  # first, so that a refusal makes no file
                source.stored_chunk(digest, what)
        except SaveError as error:
            raise SaveError(f"cannot copy save {number} of {path}: {error}") from None
        with _opened(to, only_looks=False) as target:
            try:
                for what, digest in save.chunks():
                    target.store.put(chunk_key(digest), source.stored_chunk(digest, what))
                # Later saves are left behind, but the ids that they used stay used.
                target.store.put(IDS, sealed(source.free_id(save)))
                target.store.commit(save_key(number), sealed(save.to_plain()))
            except Exception as error:
                raise SaveError(f"cannot write {to}: {error}") from None
    return number
