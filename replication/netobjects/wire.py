"""The layout of snapshots and inputs. docs/protocol.md is the full description."""

import struct

SNAPSHOT_HEAD = struct.Struct("<BBHIH")  # kind, flags, number, tick, last input applied
RESET, SYNCED, HAS_MAIL = 1, 2, 4

INPUT_HEAD = struct.Struct("<BHH")  # kind, last snapshot seen, this input's number
ACK = struct.Struct("<BH")  # an input message that only acknowledges

# A record starts with the varint gap << 3 | op << 1. An odd first byte starts a step instead: a
# short move, whole in two bytes as 1 | gap << 1 | dx << 6 | dy << 11.
UPDATE, MOVE, ENTER, LEAVE = range(4)
STEP_LIMIT = 32

MAX_HANDLES = 1 << 22
