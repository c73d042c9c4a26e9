"""Who is who, and where each is. A person's number is their entity's id, or negative for a player,
whose number follows the account and so outlives any avatar.
"""

import functools
import hashlib

import numpy as np

from gameplay.engine import api as ow
from gameplay.minds.state.columns import Columns
from gameplay.senses.watchers import Watchers
from replication.jit import Array

_MOST_NAMES = 20_000  # of those who are no residents


@functools.lru_cache(1 << 14)
def code_of(text: str) -> int:
    """A positive number for a text, the same in every run."""
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=7).digest()
    return int.from_bytes(digest) + 1


def _number(session: ow.Session) -> int:
    return -code_of(f"guest {session.id}" if session.account is None else f"={session.account}")


class People:
    """Those who are in the world now, as columns in the order of their numbers."""

    def __init__(self) -> None:
        self.names: dict[int, str] = {}  # of those who are no residents, the latest last
        self.players: dict[int, ow.Session] = {}
        self.watching = np.zeros(0, np.int64)  # each of the Watchers' number, or 0 with no body
        self._roll: tuple[list[ow.Session], bytes] = [], b""
        self.numbers = self.minds = self.tags = np.zeros(1, np.int64)
        self.x = self.y = np.zeros(1)
        self.is_free = np.zeros(1, np.bool_)

    def number(self, who: ow.Entity | ow.Session) -> int:
        if not isinstance(who, ow.Entity | ow.Session):
            raise TypeError(f"a person is an entity, a session or a mind, not {who!r}")
        session = who if isinstance(who, ow.Session) else who.controller if who.alive else None
        if session is not None:
            self.note(number := _number(session), session.name)
            return number
        return who.id

    def note(self, number: int, name: str) -> None:
        self.names.pop(number, None)
        self.names[number] = name
        if len(self.names) > _MOST_NAMES:
            del self.names[next(iter(self.names))]

    def call_roll(self, watchers: Watchers) -> None:
        if (roll := (watchers.sessions, watchers.has_body.tobytes())) != self._roll:
            self._roll, numbers = roll, np.array(list(map(_number, watchers.sessions)), np.int64)
            self.watching = numbers * watchers.has_body
            self.players = dict(zip(self.watching.tolist(), watchers.sessions, strict=True))
            self.players.pop(0, None)

    def look(self, watchers: Watchers, columns: Columns, player_tag: int) -> None:
        self.call_roll(watchers)
        players = self.watching
        numbers = np.concatenate([players, columns.ids, [np.iinfo(np.int64).max]])
        order = numbers.argsort(kind="stable")

        def joined(of_players: Array, of_residents: Array) -> Array:
            return np.concatenate([of_players, of_residents, np.zeros(1, of_residents.dtype)])[
                order
            ]

        self.numbers = numbers[order]
        self.x, self.y = joined(watchers.x, columns.x), joined(watchers.y, columns.y)
        self.tags = joined(np.full(len(players), player_tag), columns.character)
        self.minds = joined(np.full(len(players), -1), np.arange(len(columns)))
        self.is_free = joined(players != 0, columns.is_alive & ~columns.is_asleep)
