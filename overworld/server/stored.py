"""What a host asks about worlds that are kept in a save."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from gameplay.engine.engine import Engine

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld


class Stored:
    """This one answers for a server that keeps no saves."""

    def code_of(self, name: str) -> str | None:
        return None

    def name_of(self, code: str) -> str | None:
        return None

    def tunables_of(self, name: str) -> Mapping[str, object]:
        """Those that a world was opened with, over the server's."""
        return {}

    def reopen(self, name: str | None, address: str | None) -> "HostedWorld | None":
        """Start a world that is saved and not running, if there is one. May raise JoinRefused.

        It counts against the `address` of the client that asked.
        """
        return None

    def claim(self, name: str, tunables: Mapping[str, object]) -> bool:
        """True once for a world that the save opened, so that a program can open it as ever."""
        return False

    def check_room(self, name: str | None) -> None:
        """Raise JoinRefused if a room of this name could not be saved."""

    def start(self, engine: Engine, tunables: Mapping[str, object], *, is_room: bool) -> None:
        """Start a world from its save, or else afresh."""
        engine.start()

    def note_stopping(self, world: "HostedWorld", *, is_ended: bool) -> None:
        """`is_ended` says that the game closed it, as opposed to the server."""
