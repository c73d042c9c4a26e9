"""Deciding when entities change hands: the game's wishes, clients' requests, and the triggers."""

import functools
import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from gameplay.engine.lending.attachments import Attachments
from gameplay.engine.lending.intake import Intake, read_upload
from gameplay.engine.lending.ledger import Ledger
from gameplay.engine.lending.loans import Borrower, Loan
from gameplay.engine.lending.ranging import Ranging
from gameplay.engine.session import Session
from gameplay.engine.stages import Stage
from netcore.closing import PeerFault
from netcore.limits import Limits
from replication.authority.migration import Custody, Migration, Signal
from replication.netobjects.entity import Entity
from replication.synctree.records import Event, Message

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine

REVIEW_EVERY_S = 0.25
REST_S = 2.0  # after a silence or an unanswered offer
MAX_OFFERS_PER_REVIEW = 512
MAX_UNCONFIRMED_MESSAGES = 256


class Lender:
    """During a tick this only takes notes. `review`, at its end, is where roles change."""

    def __init__(self, engine: "Engine", limits: Limits) -> None:
        self.ledger = Ledger(engine)
        self.intake = Intake(engine, self.ledger)
        self.attachments = Attachments()
        self.borrowers: dict[Session, Borrower] = {}
        self._engine = engine
        self._limits = limits
        self._ranging = Ranging(engine)
        self._can_lend = any(
            c._migration is not Migration.SERVER for c in engine.store.schema.classes
        )
        self._accepted: list[tuple[Borrower, int]] = []
        self._wishes: dict[Entity, Borrower] = {}
        self._pins: dict[Entity, Borrower] = {}

    def enrol(self, session: Session) -> None:
        """This session is willing to hold authority."""
        world = self._engine.world
        self.borrowers[session] = Borrower(session)
        # Its own seed, from which the world's cannot be worked out
        seed = int.from_bytes(hashlib.sha256(f"{world.seed} {session.id}".encode()).digest()[:6])
        self._engine.post.notify(session, "terms", world.tunables._to_plain(), seed)

    def set_linked(self, session: Session, is_linked: bool) -> None:
        """Call this between ticks. Nothing that was lent or offered outlives a link."""
        if (borrower := self.borrowers.get(session)) is not None:
            borrower.is_linked = is_linked
            borrower.uploads.clear()
            self._take_all_from(borrower)

    def remove(self, session: Session) -> None:
        self.set_linked(session, False)
        if (borrower := self.borrowers.pop(session, None)) is not None:
            self._pins = {root: to for root, to in self._pins.items() if to is not borrower}

    def receive(self, session: Session, body: bytes) -> None:
        if session not in self.borrowers:
            raise PeerFault("a client that does not take authority cannot send an upload")
        self.borrowers[session].uploads.append(read_upload(body))

    def hand_over(self, entity: Entity, to: Session | None) -> None:
        root = self.attachments.root_of(entity)
        if to is not None:
            for member in self.attachments.group_of(root):
                if member._migration is Migration.SERVER:
                    raise ValueError(
                        f"{member!r} stays with the server; give {member.type_name} a `migration=`"
                    )
            if to not in self.borrowers:
                raise ValueError(
                    f"{to!r} does not take authority; it must join with takes_authority"
                )
        self._wishes.pop(root, None)
        self._pins.pop(root, None)
        if to is None:
            self.recall(root)
            return
        self._wishes[root] = self.borrowers[to]
        if root._migration is Migration.PINNED:
            self._pins[root] = self.borrowers[to]

    def attach(self, child: Entity, parent: Entity | None) -> None:
        if parent is None:
            self.attachments.detach(child.id)
        else:
            self.attachments.attach(child, parent)
            self.recall(parent)
        self.recall(child)  # a loan's members never change, so both come home first

    def recall(self, entity: Entity, then: Callable[[], None] | None = None) -> None:
        """Take an entity back at the end of this tick, and then do something with it."""
        if (loan := self.ledger.loans.get(entity.id)) is not None:
            self.ledger.recalls[loan] = None
            if then is not None:
                loan.on_return.append(lambda: then() if entity.alive else None)

    def forward(self, entity: Entity, message: Message) -> None:
        """Keep a message for a lent entity until its effect has come back, or the entity has."""
        lent = self.ledger.lent[entity.id]
        lent.messages.append(message)
        is_portable = self._engine.game._is_portable(type(message))
        if not is_portable or len(lent.messages) > MAX_UNCONFIRMED_MESSAGES:
            self.recall(entity)
        if lent.loan in self.ledger.recalls or (holder := lent.loan.holder) is None:
            return
        fields = message._to_plain()
        unseen = [n for n in message._refs if not self.ledger.may_know(holder, fields[n] or 0)]
        lent.forwarded += 1
        item = "message", entity.id, lent.epoch, message.type_name, fields | dict.fromkeys(unseen)
        self._engine.post.notify(holder.session, *item)

    def wake_sleepers(self, record: Event | Message, entity: Entity | None) -> None:
        """Events are the server's, so a lent entity that sleeps on one comes home to hear it."""
        tasks = self._engine.tasks
        tasks.hear(record, entity)
        if entity is None and self.ledger.lent:
            for sleeper in tasks.sleepers_elsewhere(record):
                self.recall(sleeper, functools.partial(tasks.hear, record, sleeper))

    def take_uploads(self) -> None:
        for borrower in self.borrowers.values():
            uploads, borrower.uploads = borrower.uploads, []
            for writes, accepted, requests, releases in uploads:
                borrower.heard_tick = self._engine.tick
                self.intake.take_writes(borrower, writes)
                self._accepted += [(borrower, n) for n in accepted if n in borrower.offers]
                for entity_id in requests[: self._limits.held_entities]:
                    self._consider(borrower, entity_id)
                for entity_id in releases:
                    loan = self.ledger.loans.get(entity_id)
                    if loan is not None and loan.holder is borrower:
                        self.ledger.recalls[loan] = None

    def _consider(self, borrower: Borrower, entity_id: int) -> None:
        engine, session = self._engine, borrower.session
        entity = engine.commands.seen_by(session, entity_id)
        root = None if entity is None else self.attachments.root_of(entity)
        is_free = root is not None and root.id not in self.ledger.loans and root not in self._wishes
        if root is not None and is_free and root._migration is Migration.ON_REQUEST:
            hooks = engine.game._hooks["authority_request"]
            if all(engine.guard.call(hook, engine.world, session, root) is True for hook in hooks):
                self._wishes[root] = borrower
                return
        engine.counters["authority_requests_denied"] += 1

    def review(self) -> None:
        """Apply the changes of authority."""
        engine = self._engine
        self.forget_the_dying()
        if not (self._can_lend and self.borrowers):
            return
        recalls, self.ledger.recalls = self.ledger.recalls, {}
        for loan in recalls:
            if loan.custody is not Custody.HOME:
                self.ledger.step(loan, Signal.RECALL)
        for borrower in self.borrowers.values():
            self._enforce_deadlines(borrower)
        for lent in self.intake.refused:
            if self.ledger.lent.get(lent.entity.id) is lent:
                self.ledger.step(lent.loan, Signal.CORRECT)
        self.intake.refused.clear()
        if engine.stage is Stage.RUNNING:
            self._lend()
        self._accepted.clear()

    def forget_the_dying(self) -> None:
        """Call this before the store is flushed."""
        if not (self.ledger.loans or self.attachments):
            return
        store = self._engine.store
        for slots in list(store.dying.values()):
            for entity_id in store.slots["id"][slots].tolist():
                self.attachments.forget(entity_id)
                if (loan := self.ledger.loans.get(entity_id)) is not None:
                    self.ledger.step(loan, Signal.RECALL)

    def _enforce_deadlines(self, borrower: Borrower) -> None:
        engine, tick_hz = self._engine, self._engine.game.tick_hz
        long_ago = engine.tick - self._limits.authority_silence_s * tick_hz
        is_silent = bool(borrower.loans) and borrower.heard_tick <= long_ago
        late = [loan for loan in borrower.offers.values() if loan.offered_tick <= long_ago]
        if is_silent or late:
            engine.counters["authority_timeouts"] += 1
            borrower.rests_until = max(borrower.rests_until, engine.tick + round(REST_S * tick_hz))
        if engine.tick < borrower.rests_until or engine.stage is not Stage.RUNNING:
            self._take_all_from(borrower)

    def _take_all_from(self, borrower: Borrower) -> None:
        for loan in list(borrower.offers.values()):
            self.ledger.step(loan, Signal.WITHDRAW)
        for loan in list(borrower.loans):
            self.ledger.step(loan, Signal.RECALL)

    def _lend(self) -> None:
        engine, ledger = self._engine, self.ledger
        for borrower, number in self._accepted:
            if (offered := borrower.offers.get(number)) is not None:
                is_ready = not any(map(engine.tasks.keeps_home, offered.members))
                ledger.step(offered, Signal.ACCEPT if is_ready else Signal.WITHDRAW)
        wishes, self._wishes = self._wishes, {}
        for root, borrower in wishes.items():
            self._try_offer(root, borrower)
        is_due = engine.tick % max(1, round(REVIEW_EVERY_S * engine.game.tick_hz)) == 0
        if is_due:
            self._pins = {root: to for root, to in self._pins.items() if root.alive}
            for root, borrower in self._pins.items():
                self._try_offer(root, borrower)
            self._go_by_distance()

    def _go_by_distance(self) -> None:
        engine, ledger = self._engine, self.ledger
        ledger.settled_until = {i: t for i, t in ledger.settled_until.items() if t > engine.tick}
        for entity_id, is_hidden in self._ranging.out_of_range():
            loan = ledger.loans.get(entity_id)
            if loan is not None and (is_hidden or loan.members[0].id == entity_id):
                ledger.step(loan, Signal.RECALL)
        by_seat = {b.session._seat: b for b in self.borrowers.values() if self._has_room(b, 1)}
        offers = 0
        for entity_id, seat in self._ranging.nearer_takers(list(by_seat)):
            loan = ledger.loans.get(entity_id)
            is_busy = entity_id in ledger.settled_until or (loan and loan.offeree)
            if not is_busy and self._has_room(by_seat[seat], 1):
                offers += self._try_offer(engine.store.get(entity_id), by_seat[seat])
            if offers == MAX_OFFERS_PER_REVIEW:
                break

    def _has_room(self, borrower: Borrower, count: int) -> bool:
        is_ready = borrower.is_linked and self._engine.tick >= borrower.rests_until
        return is_ready and borrower.load + count <= self._limits.held_entities

    def _try_offer(self, root: Entity | None, to: Borrower) -> bool:
        if root is None or not root.alive or self.attachments.root_of(root) is not root:
            return False
        loan = self.ledger.loans.get(root.id) or Loan(self.attachments.group_of(root))
        if to in (loan.holder, loan.offeree) or not self._has_room(to, len(loan.members)):
            return False
        for member in loan.members:
            is_hidden = root._migration is not Migration.PINNED and not self.ledger.may_know(
                to, member.id
            )
            if (
                member._migration is Migration.SERVER
                or is_hidden
                or self._engine.tasks.keeps_home(member)
            ):
                return False
        self.ledger.offer(loan, to)
        return True
