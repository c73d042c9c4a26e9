"""From the keywords with which a client picks a room to its hello."""

import enum
from collections.abc import Mapping
from typing import Any, TypedDict

from gameplay.engine.rooms import Options
from netcore.handshake import Hello
from replication.naming import unknown

Chosen = Options | Mapping[str, object]


class RoomChoice(TypedDict, total=False):
    world: str | None
    code: str | None
    create: Chosen | None
    match: Chosen | None
    label: str
    listed: bool
    spectate: bool


def plain_options(given: Chosen | None, keyword: str) -> dict[str, Any] | None:
    if isinstance(given, Options):
        return given._to_plain()
    if not isinstance(given, Mapping | None):
        raise TypeError(f"{keyword} takes a dict of options, which may be empty, not {given!r}")
    if given is None:
        return None
    return {key: item.name if isinstance(item, enum.Enum) else item for key, item in given.items()}


def hello_for(name: str, room: RoomChoice, *, predict: bool, takes_authority: bool) -> Hello:
    for keyword in room:
        if keyword not in RoomChoice.__annotations__:
            known = [*RoomChoice.__annotations__, "name", "token", "predict", "takes_authority"]
            raise TypeError(unknown("A client", "keyword", keyword, known))
    if isinstance(code := room.get("code"), str) and not code.strip():
        raise ValueError("the code is empty")
    return Hello(
        name,
        room.get("world") or "",
        takes_authority=takes_authority,
        predict=predict,
        code="" if code is None else code,
        create=plain_options(room.get("create"), "create"),
        match=plain_options(room.get("match"), "match"),
        label=room.get("label", ""),
        listed=room.get("listed", True),
        spectate=room.get("spectate", False),
    )
