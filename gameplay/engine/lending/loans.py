"""What the server keeps about each borrower, each loan, and each entity that is out on one."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gameplay.engine.session import Session
from replication.authority.migration import Custody
from replication.netobjects.entity import Entity
from replication.synctree.records import Message


@dataclass(eq=False)
class Borrower:
    """A session that is willing to hold authority."""

    session: Session
    loans: dict["Loan", None] = field(default_factory=dict)
    offers: dict[int, "Loan"] = field(default_factory=dict)  # by their numbers
    accepted: dict[int, None] = field(default_factory=dict)  # the offers that wait for a commit
    requests: dict[int, None] = field(default_factory=dict)  # the ids that it has asked for
    uploads: list[Any] = field(default_factory=list)  # bounded by its link's allowance of bytes
    writes_spent_until: float = 0.0  # the tick up to which its allowance of writes is used
    # By id, `Lent.travel_spent_until` of those that it gave back, so that a new epoch gains nothing
    travel_debts: dict[int, float] = field(default_factory=dict)
    granted_bytes: int = 0  # about how much is in its outbox, with this tick's grants
    load: int = 0  # the entities that it holds or is offered
    is_linked: bool = True
    heard_tick: int = 0
    rests_until: int = 0  # the tick before which it is offered nothing
    strikes: deque[int] = field(default_factory=deque)  # the ticks of its latest refused writes


@dataclass(eq=False)
class Loan:
    """An entity and all that is attached to it, which change hands together."""

    members: list[Entity]  # the root first
    custody: Custody = Custody.HOME
    holder: Borrower | None = None
    offeree: Borrower | None = None
    offer_number: int = 0
    offered_tick: int = 0
    offered_why: str = ""
    on_return: list[Callable[[], None]] = field(default_factory=list)


class Move(NamedTuple):
    """A change of authority. A party is a session's id and name, or None for the server."""

    tick: int
    giver: tuple[int, str] | None
    taker: tuple[int, str] | None
    root_id: int  # of the entity that it went along with, or its own
    why: str


@dataclass(eq=False)
class Lent:
    """One entity, for one epoch."""

    entity: Entity
    loan: Loan
    epoch: int
    travel_spent_until: float  # the tick by which it could have moved as far as it has
    is_refused: bool = False  # the rest of this epoch builds on a write that did not count
    refusal: str = ""
    applied: int = 0  # how many forwarded messages its holder has confirmed
    messages: deque[Message] = field(default_factory=deque)  # and the ones after those
    forwarded: int = 0  # how many of all those have been sent on
