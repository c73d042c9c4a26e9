"""Errors that a game raises or catches."""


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
