"""Who may hold an entity, and the one state machine by which it changes hands."""

import enum

MOST_AHEAD_S = 1.0  # how far a holder simulates past the server's latest snapshot


class Migration(enum.Enum):
    """To whom the server lends the entities of a type."""

    SERVER = "server"  # to nobody
    NEAREST = "nearest"  # to the nearest willing client
    ON_REQUEST = "on_request"  # to a client that asks
    PINNED = "pinned"  # to the session that the game names, whenever it can hold them


class Custody(enum.Enum):
    HOME = "with the server"
    OFFERED = "with the server, and offered to a client"
    LENT = "with a client"
    PASSING = "with a client, and offered to another"


class Signal(enum.Enum):
    OFFER = enum.auto()
    WITHDRAW = enum.auto()  # the offer timed out, or no longer makes sense
    ACCEPT = enum.auto()
    CORRECT = enum.auto()  # a write was refused, so its holder starts again from the server's state
    RECALL = enum.auto()


# Each step gives the next state, and whether it commits a new epoch.
NEXT = {
    (Custody.HOME, Signal.OFFER): (Custody.OFFERED, False),
    (Custody.OFFERED, Signal.WITHDRAW): (Custody.HOME, False),
    (Custody.OFFERED, Signal.RECALL): (Custody.HOME, False),
    (Custody.OFFERED, Signal.ACCEPT): (Custody.LENT, True),
    (Custody.LENT, Signal.OFFER): (Custody.PASSING, False),
    (Custody.LENT, Signal.CORRECT): (Custody.LENT, True),
    (Custody.LENT, Signal.RECALL): (Custody.HOME, True),
    (Custody.PASSING, Signal.WITHDRAW): (Custody.LENT, False),
    (Custody.PASSING, Signal.ACCEPT): (Custody.LENT, True),
    (Custody.PASSING, Signal.CORRECT): (Custody.LENT, True),
    (Custody.PASSING, Signal.RECALL): (Custody.HOME, True),
}
