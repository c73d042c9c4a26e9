"""Errors that a game raises or catches."""

from netcore.closing import CloseCode


class CommandError(Exception):
    """Raise this in a command's handler to refuse it. The client gets the same error.

    `code` is for programs: `refused` unless the game gives its own. The server itself uses
    `unknown`, `invalid`, `busy` and `failed`.
    """

    def __init__(self, message: str, *, code: str = "refused") -> None:
        super().__init__(message)
        self.code = code


class LimitExceeded(Exception):
    """A world has as many of something as its limits allow."""

    @classmethod
    def _of(cls, name: str, limit: int) -> "LimitExceeded":
        return cls(f"a world can have {limit:,} {name.replace('_', ' ')} (the limit `{name}`)")


class JoinRefused(CommandError):
    """Raise this in an `on_admit` hook to keep someone out. They are told the message.

    `session.move_to` and `world.open_room` raise it too, and a command's handler that lets it
    through refuses the command. The server's own codes are `room_full`, `room_locked`,
    `unknown_world`, `too_many_rooms` and `server_error`.
    """

    @classmethod
    def _with(cls, code: CloseCode, reason: str) -> "JoinRefused":
        refusal = cls(reason, code=code.name.lower())
        refusal._close_code = code
        return refusal

    _close_code = CloseCode.REFUSED


class ReplayError(Exception):
    """A recording cannot be made or read. The message names the file and the cause."""


class SaveError(Exception):
    """A save could not be written, or was refused. What was saved before is left as it was."""
