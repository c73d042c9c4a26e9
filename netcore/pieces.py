"""The two messages by which a client fetches an asset, a piece at a time."""

import struct

PIECE_BYTES = 8192
NO_SUCH_ASSET = 0xFFFFFFFF  # in place of a size
MOST_UNANSWERED = 64

FETCH = struct.Struct("<B16sI")  # kind, hash, offset
PIECE_HEAD = struct.Struct("<B16sII")  # kind, hash, offset, the whole asset's size
