"""The life of a save. One is made at a time, and all who ask meanwhile share the next."""

import enum


class State(enum.Enum):
    IDLE = enum.auto()
    PREPARING = enum.auto()  # memory for the copy, off the tick
    COPYING = enum.auto()  # between ticks
    WRITING = enum.auto()  # off the tick, up to the commit


class Signal(enum.Enum):
    WANTED = enum.auto()
    PREPARED = enum.auto()
    COPIED = enum.auto()
    ENDED = enum.auto()  # durable, or failed


NEXT = {
    (State.IDLE, Signal.WANTED): State.PREPARING,
    (State.PREPARING, Signal.PREPARED): State.COPYING,
    (State.COPYING, Signal.COPIED): State.WRITING,
    (State.WRITING, Signal.ENDED): State.IDLE,
}
