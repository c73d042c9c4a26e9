"""The little of WebSocket framing that the short path needs. `websockets` does the rest."""

import os
import struct

from websockets.frames import apply_mask  # type: ignore[attr-defined]

WHOLE_BINARY = 0x82  # FIN, no reserved bit, the binary opcode
PING, PONG = 0x89, 0x8A
MASKED = 0x80
MAX_SMALL_PAYLOAD = 125
SMALL_MASKED_HEADER = 6


def _header(size: int, mask_bit: int) -> bytes:
    if size <= MAX_SMALL_PAYLOAD:
        return bytes((WHOLE_BINARY, mask_bit | size))
    if size < 1 << 16:
        return struct.pack("!BBH", WHOLE_BINARY, mask_bit | 126, size)
    return struct.pack("!BBQ", WHOLE_BINARY, mask_bit | 127, size)


def server_frame(message: bytes) -> bytes:
    return _header(len(message), 0) + message


def client_frame(message: bytes) -> bytes:
    mask = os.urandom(4)
    return _header(len(message), MASKED) + mask + apply_mask(message, mask)


def measure(data: bytes, at: int) -> tuple[int, int] | None:
    """The header and payload sizes of the frame at `at`, or None if its length is not there yet."""
    if len(data) - at < 2:
        return None
    size = data[at + 1] & 0x7F
    extra = 0 if size <= MAX_SMALL_PAYLOAD else 2 if size == 126 else 8
    if len(data) - at < 2 + extra:
        return None
    if extra:
        size = int.from_bytes(data[at + 2 : at + 2 + extra])
    return 2 + extra + (4 if data[at + 1] & MASKED else 0), size


def payload_of(data: bytes, at: int, header: int, size: int) -> bytes:
    payload = data[at + header : at + header + size]
    if data[at + 1] & MASKED:
        return apply_mask(payload, data[at + header - 4 : at + header])
    return payload


class FrameBatch:
    """Input frames of many links, queued as they came, to be decoded in one call.

    Each is two header bytes, a four-byte mask and the masked message. A link's message allowance
    bounds how many it can add.
    """

    def __init__(self) -> None:
        self.frames: list[bytes] = []
        self.senders: list[int] = []

    def add_message(self, sender: int, message: bytes) -> None:
        """Queue a message that came the long way, under a mask of zeros."""
        self.frames.append(bytes(SMALL_MASKED_HEADER) + message)
        self.senders.append(sender)

    def clear(self) -> None:
        self.frames.clear()
        self.senders.clear()
