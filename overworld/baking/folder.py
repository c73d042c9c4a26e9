"""The folder of a bake. At every moment it opens as the old land, the new one, or not at all.

Blobs are only added until the manifest has been replaced, and each file appears whole.
"""

import contextlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from gameplay.terrain.atlas import BLOB_FOLDER, BLOB_NAME, MANIFEST_FILE, Atlas, Manifest, hash_of
from gameplay.terrain.tiles import TerrainError

LEDGER_FILE, PREVIEW_FILE = "bake.json", "preview.png"
_LOCK_FILE, _DRAFT_FILE = ".bake.lock", ".bake.draft"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".gitignore"}


class Folder:
    """Its ledger says which blobs each recipe made, so that they need not be made again."""

    def __init__(self, root: Path, earlier: Path | None) -> None:
        self.root = root
        self._shelves = [(path, _ledger(path) or {}) for path in (root, earlier) if path]
        self._made: dict[str, list[str]] = {}
        self._kept: set[str] = set()

    def recall(self, recipe: str) -> list[bytes] | None:
        """What this recipe made before, if that is all still sound."""
        for path, ledger in self._shelves:
            with contextlib.suppress(KeyError, OSError):
                files = [path / BLOB_FOLDER / name for name in ledger[recipe]]
                blobs = [file.read_bytes() for file in files]
                if list(map(hash_of, blobs)) == ledger[recipe]:
                    for file in files if path != self.root else ():
                        with contextlib.suppress(OSError):  # then `keep` writes a copy
                            os.link(file, self.root / BLOB_FOLDER / file.name)
                    return blobs
        return None

    def keep(self, blobs: Sequence[bytes], recipe: str | None = None) -> list[str]:
        names = [hash_of(blob) for blob in blobs]
        for name, blob in zip(names, blobs, strict=True):
            path = self.root / BLOB_FOLDER / name
            if name not in self._kept and not (path.is_file() and path.read_bytes() == blob):
                self._write(path, blob)
            self._kept.add(name)
        if recipe is not None:
            self._made[recipe] = names
        return names

    def note_progress(self) -> None:
        """So that a bake that was stopped goes on from there."""
        self._write_ledger(self._shelves[0][1] | self._made)

    def commit(self, manifest: Manifest, preview: bytes) -> None:
        self._write(self.root / PREVIEW_FILE, preview)
        self._write(self.root / MANIFEST_FILE, manifest.to_bytes(), is_synced=True)
        self._shelves[0][1].clear()
        self._write_ledger(self._made)
        for path in (self.root / BLOB_FOLDER).iterdir():
            if path.name not in self._kept and BLOB_NAME.fullmatch(path.name):
                path.unlink()

    def _write_ledger(self, recipes: dict[str, list[str]]) -> None:
        self._write(
            self.root / LEDGER_FILE, json.dumps({"version": 1, "recipes": recipes}).encode()
        )

    def _write(self, path: Path, data: bytes, *, is_synced: bool = False) -> None:
        draft = self.root / _DRAFT_FILE
        with draft.open("wb") as file:
            file.write(data)
            if is_synced:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)


def _ledger(root: Path) -> dict[str, list[str]] | None:
    try:
        ledger = json.loads((root / LEDGER_FILE).read_bytes())
        is_sound = ledger["version"] == 1 and all(
            names and all(map(BLOB_NAME.fullmatch, names)) for names in ledger["recipes"].values()
        )
        return dict(ledger["recipes"]) if is_sound else None
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None


def _is_ours(root: Path) -> bool:
    names = {path.name for path in root.iterdir()} - _LITTER
    if not names or names & {_LOCK_FILE, _DRAFT_FILE} or _ledger(root) is not None:
        return True
    with contextlib.suppress(TerrainError):
        return bool(Atlas.open(root))
    return False


@contextlib.contextmanager
def holding(root: Path, waiting: Callable[[], None], earlier: Path | None) -> Iterator[Folder]:
    """One bake at a time has a folder. Blobs may be taken from an `earlier` bake elsewhere."""
    try:
        if root.exists() and not (root.is_dir() and _is_ours(root)):
            raise TerrainError(f"{root} holds something that is not a bake; name a new folder")
        root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(root / _LOCK_FILE)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            waiting()
            lock.acquire(poll_interval=0.25)
        try:
            folder = Folder(root, earlier)
            folder.note_progress()
            (root / BLOB_FOLDER).mkdir(exist_ok=True)
            try:
                yield folder
            except BaseException:
                with contextlib.suppress(OSError):
                    folder.note_progress()
                raise
        finally:
            lock.release()
    except OSError as error:
        raise TerrainError(f"cannot write to {root}: {error.strerror or error}") from None
