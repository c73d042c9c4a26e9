"""A TOML or YAML file, checked against a model."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Generic

from gameplay.datafiles.models import M, validated
from gameplay.datafiles.text import DataError, DataFile, Keys, read_text, spelt
from gameplay.datafiles.toml_files import parse_toml
from replication.naming import unknown


class Document(Generic[M]):
    """A file's `value`, and where each part of it stands, for faults that are found later."""

    def __init__(self, path: Path, model: type[M], data: Any, lines: dict[Keys, int]) -> None:
        self.path, self._lines = path, lines
        self.value: M = validated(model, data, self._at)

    def line(self, keys: Sequence[str | int]) -> int | None:
        """The line of the value at `keys`, or else of the nearest thing that holds it."""
        held_by = (tuple(keys[:length]) for length in range(len(keys), 0, -1))
        return next((self._lines[part] for part in held_by if part in self._lines), None)

    def error(self, keys: Sequence[str | int], cause: str) -> DataError:
        """An error to raise about the value at `keys`, such as `("weapons", 2, "ammo")`."""
        return self._at(tuple(keys), f"{spelt(tuple(keys))}: {cause}" if keys else cause)

    def unknown(
        self, keys: Sequence[str | int], kind: str, name: object, known: Iterable[str]
    ) -> DataError:
        """An error to raise about a name that refers to nothing, with what was probably meant."""
        return self.error(keys, unknown("the game", kind, name, known))

    def _at(self, keys: Keys, cause: str) -> DataError:
        return DataError(self.path, self.line(keys), cause)


def read_document(path: DataFile, model: type[M]) -> Document[M]:
    """Read a `.toml`, `.yaml` or `.yml` file as a pydantic model, or raise `DataError`."""
    path = Path(path)
    if path.suffix.lower() == ".toml":
        return Document(path, model, *parse_toml(path, read_text(path)))
    if path.suffix.lower() in (".yaml", ".yml"):
        from gameplay.datafiles.yaml_files import parse_yaml  # PyYAML is slow to import

        return Document(path, model, *parse_yaml(path, read_text(path)))
    raise DataError(path, None, "its name must end in .toml, .yaml or .yml")
