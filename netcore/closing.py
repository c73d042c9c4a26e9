"""Why a link ends: a code for programs and a sentence for people."""

import enum
from dataclasses import dataclass

MAX_REASON_BYTES = 123  # what a WebSocket close frame can hold


class CloseCode(enum.IntEnum):
    """The WebSocket close codes that Overworld uses. Those from 4000 up are its own."""

    NORMAL = 1000
    GOING_AWAY = 1001
    BAD_FRAME = 1002
    NOT_BINARY = 1003
    NO_CODE = 1005
    LINK_LOST = 1006
    BAD_TEXT = 1007
    TOO_BIG = 1009
    SERVER_ERROR = 1011
    RESTARTING = 1012
    BAD_MESSAGE = 4000
    WRONG_VERSION = 4001
    HANDSHAKE_TIMEOUT = 4002
    SERVER_FULL = 4003
    UNKNOWN_WORLD = 4004
    SCHEMA_MISMATCH = 4005
    FLOOD = 4006
    NOT_READING = 4007
    SILENT = 4008
    KICKED = 4009
    BAD_HANDSHAKE = 4010
    REPLACED = 4011
    SESSION_GONE = 4012
    REFUSED = 4013
    ROOM_FULL = 4014
    ROOM_LOCKED = 4015
    BAD_OPTIONS = 4016
    TOO_MANY_ROOMS = 4017
    NOT_AUTHENTICATED = 4020
    BANNED = 4021
    # These two are found before the upgrade, and so go out as an HTTP status.
    ADDRESS_CAPPED = 4022
    BAD_ORIGIN = 4023


_LOSSES = (CloseCode.LINK_LOST, CloseCode.SILENT, CloseCode.REPLACED)


@dataclass(frozen=True)
class Closure:
    """How a link ended. `by_peer` is false when this end decided it."""

    code: int
    reason: str
    by_peer: bool = False

    @property
    def is_loss(self) -> bool:
        """Whether the network is to blame, so that the session can go on over another link."""
        return self.code in _LOSSES

    @property
    def label(self) -> str:
        """The code as a word, for counters and logs."""
        try:
            return CloseCode(self.code).name.lower()
        except ValueError:
            return "other"


class PeerFault(Exception):
    """The other end broke the protocol. Its link catches this, and that link alone ends."""

    def __init__(self, reason: str, code: CloseCode = CloseCode.BAD_MESSAGE) -> None:
        super().__init__(reason)
        self.reason = reason
        self.code = code


def fit_reason(reason: str) -> str:
    """Shorten a reason to fit a close frame, without cutting a character in two."""
    raw = reason.encode(errors="replace")
    if len(raw) <= MAX_REASON_BYTES:
        return raw.decode()
    return raw[: MAX_REASON_BYTES - 3].decode(errors="ignore") + "..."
