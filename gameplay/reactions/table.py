"""The data file: what can be noticed, and how each type of character responds."""

from collections.abc import Collection
from typing import Annotated, TypeAlias

from pydantic import Field

from gameplay.datafiles import DataFile, DataModel, read_document
from gameplay.senses.disturbances import MAX_KIND_CHARS

NOTHING = "nothing"
_LIKE = "like"

_Seconds = Annotated[float, Field(ge=0, le=3600)]
_Name = Annotated[str, Field(min_length=1, max_length=MAX_KIND_CHARS)]
Weights: TypeAlias = dict[str, Annotated[float, Field(ge=0, le=1e9)]]


class EventRule(DataModel):
    priority: Annotated[int, Field(ge=0, le=1000)]
    expires_s: _Seconds = 4
    again_s: _Seconds = 5


class _File(DataModel):
    events: dict[_Name, EventRule]
    characters: dict[_Name, dict[str, Weights | str]]


class ReactionTable:
    def __init__(self, path: DataFile, responses: Collection[str]) -> None:
        document = read_document(path, _File)
        self.events = document.value.events
        self.characters: dict[str, dict[str, Weights]] = {}
        for name, rows in document.value.characters.items():
            table: dict[str, Weights] = {}
            for kind, row in rows.items():
                keys = "characters", name, kind
                if kind == _LIKE:
                    if not isinstance(row, str) or row not in self.characters:
                        raise document.unknown(keys, "earlier character", str(row), self.characters)
                    table = self.characters[row] | table
                    continue
                if kind not in self.events:
                    raise document.unknown(keys, "event", kind, self.events)
                if isinstance(row, str) or not sum(row.values()):
                    raise document.error(
                        keys, "this takes weights, as in { flee = 2, nothing = 1 }"
                    )
                for response in sorted(row.keys() - {NOTHING, *responses}):
                    known = [NOTHING, *responses]
                    raise document.unknown((*keys, response), "response", response, known)
                table[kind] = row
            self.characters[name] = table
