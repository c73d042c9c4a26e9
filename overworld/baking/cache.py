"""Baking on first use, into a folder that all of a user's processes share."""

import functools
import hashlib
import os
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from gameplay.terrain.atlas import BLOB_FOLDER, FORMAT_VERSION, MANIFEST_FILE, Atlas
from gameplay.terrain.tiles import TerrainError
from overworld.baking.progress import Progress
from overworld.baking.pruning import prune, take_into_use
from overworld.baking.version import BAKER_VERSION

if TYPE_CHECKING:
    from overworld.baking.reading import Inputs

_FAULTS_SHOWN = 5


def baked(source: str | os.PathLike[str]) -> Callable[[], Atlas]:
    """Land for `Terrain`, from a source file or "town". It is baked when a server first needs it.

    The result is kept in $OVERWORLD_CACHE, or else in ~/.cache/overworld.
    """
    here = Path.cwd()
    return functools.cache(lambda: _from_cache(source, here))


def cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "overworld")
    return Path(os.environ.get("OVERWORLD_CACHE") or home).expanduser() / "land"


def _from_cache(source: str | os.PathLike[str], here: Path) -> Atlas:
    from overworld.baking.reading import locate, read_inputs

    inputs = read_inputs(here / locate(source))
    key = hashlib.sha256(f"{FORMAT_VERSION} {BAKER_VERSION} {inputs.digest()}".encode())
    root = cache_folder() / f"{inputs.name}-{key.hexdigest()[:16]}"
    let_go = take_into_use(root)
    try:
        atlas = _whole(root) or _bake_into(root, inputs)
    except BaseException:
        let_go()
        raise
    weakref.finalize(atlas, let_go)
    return atlas


def _bake_into(root: Path, inputs: "Inputs") -> Atlas:
    from overworld.baking.folder import holding

    progress = Progress(inputs.name)
    with holding(root, progress.waiting, _newest_beside(root)) as folder:
        if atlas := _whole(root):
            return atlas
        from overworld.baking.baker import bake

        progress.say(f"this is done once, into {root}")
        faults = bake(inputs, folder, progress).faults
    for fault in faults[:_FAULTS_SHOWN]:
        progress.say(f"fault: {fault}")
    if len(faults) > _FAULTS_SHOWN:
        progress.say(f"`overworld bake` lists all {len(faults):,} faults")
    prune(root.parent)
    return Atlas.open(root)


def _whole(root: Path) -> Atlas | None:
    """A cleaner of caches may have taken some of its files."""
    try:
        atlas, present = Atlas.open(root), {path.name for path in (root / BLOB_FOLDER).iterdir()}
    except (TerrainError, OSError):
        return None
    return atlas if atlas.manifest._blob_names() <= present else None


def _newest_beside(root: Path) -> Path | None:
    """The last bake of a source of the same name, most of whose tiles may still be right."""
    name = root.name.rpartition("-")[0]
    found = root.parent.glob(f"*/{MANIFEST_FILE}")
    ours = [path for path in found if path.parent.name.rpartition("-")[0] == name]
    return max(ours, key=lambda path: path.stat().st_mtime).parent if ours else None
