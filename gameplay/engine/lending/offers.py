"""Who is offered what: the game's wishes, clients' requests, and the nearest client."""

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

from gameplay.engine.lending.attachments import Attachments
from gameplay.engine.lending.ledger import Ledger
from gameplay.engine.lending.loans import Borrower, Loan
from gameplay.engine.lending.ranging import Ranging
from netcore.limits import Limits
from replication.authority.migration import Migration, Signal
from replication.netobjects.entity import Entity
from replication.netobjects.handover import writable_lanes

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine

MAX_OFFERS_PER_REVIEW = 512
_OUTBOX_SHARE = 0.25  # grants wait while they would fill more of an outbox than this
_HIDDEN = "a visibility rule hid it from its holder"
_TOO_FAR = "it was too far from its holder"
_NEAREST = "that client was the nearest that could take it"


class Offers:
    def __init__(
        self, engine: "Engine", ledger: Ledger, attachments: Attachments, limits: Limits
    ) -> None:
        self._engine = engine
        self._ledger = ledger
        self._attachments = attachments
        self._limits = limits
        self._ranging = Ranging(engine)
        # The types with tasks that a holder could not read or write, and so could not run
        self._unfit_types = {
            index
            for index, lanes in engine.tasks.lanes.items()
            if lanes.shown not in writable_lanes(lanes.table.layout)
        }
        self._wishes: dict[Entity, tuple[Borrower, str]] = {}  # and why; each is tried once
        self._pins: dict[Entity, Borrower] = {}

    def wish(self, root: Entity, to: Borrower | None) -> None:
        self._wishes.pop(root, None)
        self._pins.pop(root, None)
        if to is not None:
            self._wishes[root] = to, "the game gave it with hand_over"
            if root._migration is Migration.PINNED:
                self._pins[root] = to

    def forget(self, borrower: Borrower) -> None:
        self._wishes = {root: to for root, to in self._wishes.items() if to[0] is not borrower}
        self._pins = {root: to for root, to in self._pins.items() if to is not borrower}

    def consider_requests(self, borrower: Borrower) -> None:
        """A request runs the game's hooks, so they are rationed as commands are."""
        for entity_id in list(itertools.islice(borrower.requests, self._limits.commands_per_tick)):
            del borrower.requests[entity_id]
            entity = self._engine.commands.seen_by(borrower.session, entity_id)
            root = None if entity is None else self._attachments.root_of(entity)
            if root is not None and self._may_have(borrower, root):
                self._wishes[root] = borrower, "that client asked for it"
            else:
                self._engine.counters["authority_requests_denied"] += 1

    def _may_have(self, borrower: Borrower, root: Entity) -> bool:
        engine = self._engine
        is_free = root.id not in self._ledger.loans and root not in self._wishes
        if not (is_free and root._migration is Migration.ON_REQUEST):
            return False
        return self._can_take(borrower, self._attachments.group_of(root)) and all(
            engine.guard.allows(hook, engine.world, borrower.session, root)
            for hook in engine.game._hooks["authority_request"]
        )

    def commit_accepted(self, borrowers: Iterable[Borrower]) -> None:
        engine, ledger = self._engine, self._ledger
        waiting = [borrower for borrower in borrowers if borrower.accepted]
        for table in engine.store.tables if waiting else ():
            engine.shadows.mend(table)  # or a holder would start from a value that is out of range
        for borrower in waiting:
            borrower.granted_bytes = borrower.session._outbox_bytes
            most_bytes = _OUTBOX_SHARE * self._limits.outbox_bytes
            while borrower.accepted and borrower.granted_bytes < most_bytes:
                loan = borrower.offers[next(iter(borrower.accepted))]
                is_ready = loan not in ledger.recalls and self._can_go(borrower, loan.members)
                ledger.step(loan, Signal.ACCEPT if is_ready else Signal.WITHDRAW)

    def offer_wishes(self) -> None:
        wishes, self._wishes = self._wishes, {}
        for root, (borrower, why) in wishes.items():
            self._try_offer(root, borrower, why)

    def offer_pins(self) -> None:
        self._pins = {root: to for root, to in self._pins.items() if root.alive}
        for root, borrower in self._pins.items():
            self._try_offer(root, borrower, "it is pinned to that client")

    def go_by_distance(self, borrowers: Iterable[Borrower]) -> None:
        ledger = self._ledger
        for entity_id, is_hidden in self._ranging.out_of_range():
            if (loan := ledger.loans.get(entity_id)) is not None:
                root = loan.members[0]
                if root._migration is not Migration.PINNED and (is_hidden or root.id == entity_id):
                    ledger.bring_home(loan, _HIDDEN if is_hidden else _TOO_FAR)
        by_seat = {b.session._seat: b for b in borrowers if self._has_room(b, 1)}
        offers = 0
        for entity_id, seat in self._ranging.nearer_takers(list(by_seat)):
            loan, to = ledger.loans.get(entity_id), by_seat[seat]
            is_busy = entity_id in ledger.settled_until or (loan and loan.offeree)
            if not is_busy and self._has_room(to, 1):
                offers += self._try_offer(self._engine.store.get(entity_id), to, _NEAREST)
            if offers == MAX_OFFERS_PER_REVIEW:
                break

    def _sees_targets(self, to: Borrower, member: Entity, group: list[Entity]) -> bool:
        """A holder cannot run a task whose target is out of its scope."""
        engine = self._engine
        if (lanes := engine.tasks.lanes.get(member._table.layout.index)) is None:
            return True
        ids = filter(None, lanes.table.cells[lanes.refs, member._find_row()].tolist())
        return all(
            target is None or target in group or engine.commands.seen_by(to.session, target.id)
            for target in map(engine.store.get, ids)
        )

    def _has_room(self, borrower: Borrower, count: int) -> bool:
        is_ready = borrower.is_linked and self._engine.tick >= borrower.rests_until
        return is_ready and borrower.load + count <= self._limits.held_entities

    def _can_go(self, to: Borrower, members: list[Entity]) -> bool:
        is_pinned = members[0]._migration is Migration.PINNED
        return all(
            member.alive
            and member.id not in self._engine.store.foreign
            and member._migration is not Migration.SERVER
            and member._table.layout.index not in self._unfit_types
            and (is_pinned or self._ledger.may_know(to, member.id))
            and not self._engine.tasks.keeps_home(member)
            and self._sees_targets(to, member, members)
            for member in members
        )

    def _can_take(self, to: Borrower, members: list[Entity]) -> bool:
        return self._has_room(to, len(members)) and self._can_go(to, members)

    def _try_offer(self, root: Entity | None, to: Borrower, why: str) -> bool:
        ledger = self._ledger
        if root is None or not root.alive or self._attachments.root_of(root) is not root:
            return False
        loan = ledger.loans.get(root.id) or Loan(self._attachments.group_of(root))
        if to is loan.holder and loan.offeree is not None:
            ledger.step(loan, Signal.WITHDRAW)
        if to in (loan.holder, loan.offeree) or loan in ledger.recalls:
            return False
        # A hook may have attached one that is still out on another loan.
        is_whole = all(ledger.loans.get(member.id, loan) is loan for member in loan.members)
        if not (is_whole and self._can_take(to, loan.members)):
            return False
        ledger.offer(loan, to, why)
        return True
