"""The layout of snapshots and inputs. docs/protocol.md is the full description."""

import struct

SNAPSHOT_HEAD = struct.Struct("<BBHIH")  # kind, flags, number, tick, last input applied
RESET, SYNCED, HAS_MAIL, HAS_EXACT = 1, 2, 4, 8
HELD_BACK = 16  # a change in scope waits for its rate tier or for the budget
AHEAD = 32  # the client's clock has gained on the server's, so it should skip one input
ASLEEP = 64  # the world has nothing to do, so no snapshot follows until something happens

INPUT_HEAD = struct.Struct("<BHH")  # kind, last snapshot seen, this input's number
ACK = struct.Struct("<BH")  # an input message that only acknowledges
VIEW = struct.Struct("<H")  # may end an input: the tick that its player was looking at
VIEW_PARTS = 64  # of a tick

# A record starts with the varint gap << 3 | op << 1. An odd first byte starts a step instead: a
# short move, whole in two bytes as 1 | gap << 1 | dx << 6 | dy << 11.
UPDATE, MOVE, ENTER, LEAVE = range(4)
STEP_LIMIT = 32

MAX_HANDLES = 1 << 22
