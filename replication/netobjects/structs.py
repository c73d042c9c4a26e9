"""The records that Python and the kernels share: slots, seats and pairs."""

import numpy as np

# A slot is an entity's place in the world-wide index, whatever its type.
FREE, ALIVE, DYING, GONE = range(4)  # DYING still has its row; GONE waits for the next snapshot
SLOT = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("stamp", "i8"),  # the last snapshot in which a node changed
        ("mark", "i8"),  # scratch: the last walk over a scope that met this slot
        ("shared_stamp", "i8"),  # the snapshot whose delta is in the shared cache
        ("seat", "i4"),  # the controller's
        ("holder", "i4"),  # the seat of the client that is its authority
        ("team", "i4"),
        ("type", "i2"),
        ("state", "i1"),
        ("everywhere", "?"),  # always visible, or without a Transform
        ("always", "?"),
        ("hidden", "?"),
        ("cited", "?"),  # an event in the next snapshot refers to it
        ("has_refs", "?"),
        ("is_shown", "?"),  # a node of it is shown to some session
        ("only_moved", "?"),  # x and y are all that changed in the snapshot of `stamp`
        ("dx", "i8"),  # by how many steps, if so
        ("dy", "i8"),
        ("row", "i4"),
        ("next_own", "i4"),  # the next slot with the same controller
        ("next_held", "i4"),  # and with the same holder
        ("shadow", "i8"),
        ("touched", "i8"),  # the last snapshot by which what its controller sees changed at all
        ("id", "i8"),
    ],
    align=True,
)

# A seat is a session's place in the arrays of one world. Seat 0 stands for nobody.
NO_SEAT = 0
NO_SLOT = -1
IN_STEP, MUST_RESET, RESYNCING = range(3)
UNACKED_RING = 256
SEAT = np.dtype(
    [
        ("linked", "?"),
        ("paced", "?"),  # too much is unacknowledged, so this snapshot skips it
        ("rescoped", "?"),  # something entered or left its scope in this snapshot
        ("has_viewpoint", "?"),
        ("predicts", "?"),
        ("is_ahead", "?"),  # it has inputs waiting that real time will never allow
        ("is_asleep", "?"),  # its world sends nothing after this snapshot until it wakes
        ("resync", "i4"),
        ("avatar", "i8"),  # a slot
        ("team", "i8"),
        ("x", "f8"),
        ("y", "f8"),
        ("view_m", "f8"),
        ("first_own", "i8"),
        ("first_held", "i8"),
        # Its pairs, which are pairs[first_pair : first_pair + handles]
        ("first_pair", "i8"),
        ("handles", "i8"),
        ("capacity", "i8"),
        # Budget and pacing, in bytes unless named otherwise
        ("budget", "i8"),
        ("debt", "i8"),
        ("window", "i8"),
        ("sent_snapshots", "i8"),
        ("acked_snapshots", "i8"),
        ("sent_bytes", "i8"),
        ("acked_bytes", "i8"),
        ("acked_pulse", "i8"),  # the last snapshot at which it was keeping up
        ("sent_pulse", "i8"),  # the last that it was sent, and that one's tick
        ("sent_tick", "i8"),
        # This snapshot
        ("mail_at", "i8"),
        ("mail_size", "i8"),
        ("exact_at", "i8"),
        ("exact_size", "i8"),
        ("frame_start", "i8"),
        ("frame_end", "i8"),
        # Inputs, counted from the start of the link
        ("inputs_received", "i8"),
        ("inputs_taken", "i8"),
        ("input_credit", "i8"),
        ("input_review", "i8"),  # ticks since its buffer was last sized
        ("input_slack", "i8"),  # the fewest that were left waiting in those ticks
        ("input_surplus", "i8"),  # how many to catch up on
    ],
    align=True,
)

# A pair is one entity in one session's scope. Its index there is its handle on the wire.
UNUSED, NEW, KNOWN, LEAVING = range(4)
BEHIND = 1  # the client lacks a change
OVERDUE = 2  # its rate tier has come round since then
PULLED = 4  # an event refers to it, so it goes past the budget
INITIAL = 8  # the resync is not over until this is sent
TAILORED = 16  # the client may lack a change to what it is granted, or to a container
PAIR = np.dtype(
    [
        ("slot", "i4"),
        ("priority", "i4"),
        # What the client holds. Most pairs have 0 here, which means that it holds exactly what
        # everyone could see at the previous snapshot.
        ("baseline", "i4"),
        ("state", "i2"),
        ("flags", "i2"),
    ],
    align=True,
)
