"""The error that a client raises when its link is refused or ends."""

from netcore.closing import Closure


class Disconnected(ConnectionError):
    """The link to the server is gone, or never came up.

    `reason` is for people. `code` is the WebSocket close code, as listed in docs/protocol.md.
    """

    def __init__(self, reason: str, code: int = 1006) -> None:
        super().__init__(reason)
        self.reason = reason
        self.code = code

    @classmethod
    def of(cls, closure: Closure) -> "Disconnected":
        return cls(closure.reason or f"closed with code {closure.code}", int(closure.code))
