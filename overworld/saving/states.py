"""The life of a save. One is written at a time, and all who ask meanwhile share the next."""

import enum


class State(enum.Enum):
    IDLE = enum.auto()
    WANTED = enum.auto()  # and waits for a moment between ticks
    WRITING = enum.auto()
    QUEUED = enum.auto()  # one is being written, and another is wanted


class Signal(enum.Enum):
    ASKED = enum.auto()
    COPIED = enum.auto()
    ENDED = enum.auto()


NEXT = {
    (State.IDLE, Signal.ASKED): State.WANTED,
    (State.WANTED, Signal.ASKED): State.WANTED,
    (State.WANTED, Signal.COPIED): State.WRITING,
    (State.WRITING, Signal.ASKED): State.QUEUED,
    (State.WRITING, Signal.ENDED): State.IDLE,
    (State.QUEUED, Signal.ASKED): State.QUEUED,
    (State.QUEUED, Signal.ENDED): State.WANTED,
}
