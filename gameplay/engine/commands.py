"""Commands: queued as they arrive, run in the tick, and each answered with a reply or an error."""

from collections import Counter, deque
from typing import Any

from gameplay.engine.dispatch import Dispatch
from gameplay.engine.errors import CommandError
from gameplay.engine.game import Game
from gameplay.engine.guard import Guard
from gameplay.engine.post import Post
from gameplay.engine.roster import Roster
from gameplay.engine.session import Session
from gameplay.engine.systems import name_of
from netcore.closing import PeerFault
from netcore.limits import Limits
from netcore.messages import pack, unpack
from replication.naming import unknown
from replication.netobjects.entity import Entity
from replication.synctree.frozen import freeze

MAX_REPLY_BYTES = 262_144
_MAX_ERROR_CHARS = 1000
_RECENT_COMMANDS = 32
_IMPOSSIBLE_POINTS = 10  # for what a client that knows the schema refuses to send


def _plain(text: object) -> str:
    return str(text)[:_MAX_ERROR_CHARS].encode(errors="replace").decode()


class Commands:
    def __init__(
        self,
        game: Game,
        roster: Roster,
        post: Post,
        dispatch: Dispatch,
        guard: Guard,
        limits: Limits,
        counters: Counter[str],
    ) -> None:
        self._handlers = {cls.__name__: (cls, handler) for cls, handler in game._commands.items()}
        self._for_spectators = game._spectators_commands
        self._roster = roster
        self._post = post
        self._dispatch = dispatch
        self._guard = guard
        self._limits = limits
        self._counters = counters
        self.sender: Session | None = None  # of the command that is running
        self.recent: deque[tuple[int, int, Any]] = deque(maxlen=_RECENT_COMMANDS)  # for a crash
        self._senders: dict[Session, None] = {}

    @property
    def is_busy(self) -> bool:
        return bool(self._senders)

    def receive(self, session: Session, body: bytes) -> None:
        match unpack(body, "a command"):
            case [int(number), str(name), fields] if number == session._commands_received + 1:
                session._commands_received = number
            case _:
                expected = session._commands_received + 1
                raise PeerFault(f"a command must be [{expected}, its name, its fields]")
        if len(session._commands) >= self._limits.queued_commands:
            problem = f"{self._limits.queued_commands} commands are waiting already"
            self._refuse(session, number, CommandError(problem, code="busy"), "busy")
        else:
            session._commands.append((number, name, fields))
            self._senders[session] = None

    def run(self, world: Any) -> None:
        for session in list(self._senders):
            for _ in range(self._limits.commands_per_tick):
                if not session._commands or session in self._roster.dropped:
                    break
                self.sender = session
                try:
                    self._run(world, session, *session._commands.popleft())
                    self._dispatch.deliver(world)
                finally:
                    self.sender = None
            if not session._commands:
                del self._senders[session]

    def _run(self, world: Any, session: Session, number: int, name: str, fields: object) -> None:
        if name not in self._handlers:
            session.suspect("impossible_command", _IMPOSSIBLE_POINTS, f"unknown: {name[:64]}")
            problem = unknown("This game", "command", name, self._handlers)
            self._refuse(session, number, CommandError(problem, code="unknown"), "unknown")
            return
        cls, handler = self._handlers[name]
        if session.is_spectator and cls not in self._for_spectators:
            refusal = CommandError(f"a spectator cannot send {name}", code="spectator")
            self._refuse(session, number, refusal, "refused")
            return
        try:
            command = cls._from_plain(fields, lambda entity_id: self.seen_by(session, entity_id))
        except (TypeError, ValueError) as error:
            session.suspect("impossible_command", _IMPOSSIBLE_POINTS, f"invalid: {name}")
            self._refuse(session, number, CommandError(str(error), code="invalid"), "invalid")
            return
        self.recent.append((world.tick, session.id, command))
        try:
            reply = self._checked(handler(world, session, command), name)
        except CommandError as error:
            self._refuse(session, number, error, "refused")
        except Exception as error:
            failure = CommandError(f"{name} failed; the server's log says why", code="failed")
            self._refuse(session, number, failure, "failed")
            self._guard.report(name_of(handler), error)
        else:
            self._post.notify(session, "reply", number, reply)

    @staticmethod
    def _checked(reply: object, name: str) -> object:
        value = freeze(reply.id if isinstance(reply, Entity) else reply, f"the reply to {name}")
        if value is not None and len(pack(value)) > MAX_REPLY_BYTES:
            raise ValueError(f"the reply to {name} is over {MAX_REPLY_BYTES} bytes")
        return value

    def seen_by(self, session: Session, entity_id: int) -> Entity | None:
        """A client can name only what is in its scope, so a guessed id finds nothing."""
        entity = self._roster.store.get(entity_id)
        in_scope = self._roster.seats.slots_in_scope(session._seat)
        return entity if entity is not None and entity._slot in in_scope else None

    def _refuse(self, session: Session, number: int, error: CommandError, kind: str) -> None:
        self._counters[f"commands_{kind}"] += 1
        self._post.notify(session, "error", number, _plain(error.code), _plain(error))
