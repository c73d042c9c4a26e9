"""Commands on their way, and their answers."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from gameplay.engine.errors import CommandError
from netcore.closing import PeerFault
from netcore.messages import Kind, pack_message
from replication.naming import unknown
from replication.netobjects.schema import Schema
from replication.netobjects.store import Store
from replication.synctree.records import Command


class Reply:
    """The answer to a command, once it has come."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._done = False
        self._value: Any = None
        self._error: Exception | None = None
        self._on_done: Callable[[], object] | None = None

    @property
    def done(self) -> bool:
        """Whether the server has answered."""
        return self._done

    def result(self) -> Any:
        """What the handler returned. Raises CommandError if the command was refused."""
        if not self._done:
            raise RuntimeError(f"{self._name} has no answer yet; let the simulation run first")
        if self._error is not None:
            raise self._error
        return self._value

    def _finish(self, value: object, error: Exception | None) -> None:
        self._done, self._value, self._error = True, value, error
        if self._on_done is not None:
            self._on_done()


class Replies:
    def __init__(self) -> None:
        self.last_answered = 0
        self._sent = 0
        self._waiting: dict[int, Reply] = {}

    def pack(
        self, schema: Schema, store: Store, command: Command | str, fields: Mapping[str, object]
    ) -> tuple[bytes, Reply]:
        """Check a command as the server will, so that a mistake is raised where it was made."""
        if not isinstance(command, Command | str):
            raise TypeError(
                f"command takes a name or an instance of an ow.Command, not {command!r}"
            )
        if not isinstance(fields, Mapping):
            raise TypeError(f"a command's fields are a dict of names and values, not {fields!r}")
        if fields and not isinstance(command, str):
            raise TypeError(f"{command!r} has its fields already; give them only with a name")
        name = command if isinstance(command, str) else command.type_name
        if name not in schema.commands:
            problem = unknown("This game", "command", name, schema.commands)
            raise CommandError(problem, code="unknown")
        try:
            if isinstance(command, str):
                command = schema.commands[name]._from_plain(dict(fields), store.get)
        except (TypeError, ValueError) as error:
            raise CommandError(str(error), code="invalid") from None
        self._sent += 1
        reply = self._waiting[self._sent] = Reply(name)
        return pack_message(Kind.COMMAND, [self._sent, name, command._to_plain()]), reply

    def answer(self, number: int, value: object, error: CommandError | None) -> None:
        if number not in self._waiting:
            raise PeerFault(f"the server answered command {number}, which is not waiting")
        self.last_answered = max(self.last_answered, number)
        self._waiting.pop(number)._finish(value, error)

    def answer_late(self, mail: Iterable[Any]) -> None:
        """Take what a session still owed when it was moved. Some of it may have come already."""
        for item in mail:
            match item:
                case ["reply", int(number), value] if number in self._waiting:
                    self.answer(number, value, None)
                case ["error", int(number), str(code), str(text)] if number in self._waiting:
                    self.answer(number, None, CommandError(text, code=code))

    def fail_all(self, error: Exception) -> None:
        while self._waiting:
            self._waiting.pop(next(iter(self._waiting)))._finish(None, error)
