"""Noting which of a game's own files are imported."""

import importlib.util
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType

_INSTALLED = {"site-packages", "dist-packages"}


class ImportNoter:
    """A finder that finds nothing, and notes each file in `folders` that an import could mean.

    So it also sees an import that fails, one that runs late, and a file that is not written yet.
    """

    def __init__(self, folders: Sequence[Path], note: Callable[[Path], None]) -> None:
        self._folders = folders
        self._note = note

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None, /
    ) -> None:
        last = name.rpartition(".")[2]
        for entry in sys.path if path is None else path:
            if self._is_own(folder := Path(entry).resolve()):
                self._note(folder / f"{last}.py")
                self._note(folder / last / "__init__.py")

    def _is_own(self, folder: Path) -> bool:
        return any(
            folder.is_relative_to(own) and _INSTALLED.isdisjoint(folder.relative_to(own).parts)
            for own in self._folders
        )


def folders_of(module: str) -> list[Path]:
    """The current folder, and that of a package that is installed from somewhere else."""
    try:
        found = importlib.util.find_spec(module.partition(".")[0])
    except (ImportError, ValueError):  # loading it will say what is wrong
        found = None
    origins = [Path(found.origin)] if found and found.origin and found.has_location else []
    return [Path.cwd(), *(origin.resolve().parent for origin in origins)]
