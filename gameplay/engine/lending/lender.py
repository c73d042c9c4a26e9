"""What the engine calls to lend entities, and the order in which a tick changes their roles."""

from typing import TYPE_CHECKING

from gameplay.engine.lending.attachments import Attachments
from gameplay.engine.lending.forwarding import Forwarding
from gameplay.engine.lending.intake import Intake
from gameplay.engine.lending.ledger import Ledger
from gameplay.engine.lending.loans import Borrower
from gameplay.engine.lending.offers import Offers
from gameplay.engine.session import Session
from gameplay.engine.stages import Stage
from netcore.closing import PeerFault
from netcore.limits import Limits
from replication.authority.migration import Migration, Signal
from replication.netobjects.entity import Entity

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine

REVIEW_EVERY_S = 0.25
REST_S = 2.0  # after a silence or an unanswered offer
_LEAST_PATIENCE_TICKS = 3  # or at a low tick rate no answer could ever be in time
_LINK_LOST = "its holder lost its link"
_NOT_RUNNING = "the world stopped running"
_REATTACHED = "the game changed what it is attached to"


class Lender:
    """During a tick this only takes notes. `review`, at its end, is where roles change."""

    def __init__(self, engine: "Engine", limits: Limits) -> None:
        self.ledger = Ledger(engine)
        self.intake = Intake(engine, self.ledger, limits)
        self.attachments = Attachments()
        self.forwarding = Forwarding(engine, self.ledger)
        self.borrowers: dict[Session, Borrower] = {}
        self._offers = Offers(engine, self.ledger, self.attachments, limits)
        self._engine = engine
        tick_hz = engine.game.tick_hz
        self._patience_ticks = max(_LEAST_PATIENCE_TICKS, limits.authority_silence_s * tick_hz)
        self._review_ticks = max(1, round(REVIEW_EVERY_S * tick_hz))

    def enrol(self, session: Session) -> None:
        """This session is willing to hold authority."""
        self.borrowers[session] = Borrower(session)

    def set_linked(self, session: Session, is_linked: bool, why: str = _LINK_LOST) -> None:
        """Call this between ticks. Nothing that was lent or offered outlives a link."""
        if (borrower := self.borrowers.get(session)) is not None:
            borrower.is_linked = is_linked
            borrower.uploads.clear()
            borrower.requests.clear()
            self.ledger.take_all_from(borrower, why)

    def remove(self, session: Session) -> None:
        self.set_linked(session, False, "its holder left")
        if (borrower := self.borrowers.pop(session, None)) is not None:
            self._offers.forget(borrower)

    def receive(self, session: Session, body: bytes) -> None:
        if session not in self.borrowers:
            raise PeerFault("a client that does not take authority cannot send an upload")
        self.intake.receive(self.borrowers[session], body)

    def hand_over(self, entity: Entity, to: Session | None) -> None:
        root = self.attachments.root_of(entity)
        if to is None:
            self._offers.wish(root, None)
            self.ledger.recall(root, "the game took it back with hand_over")
            return
        for member in self.attachments.group_of(root):
            if member._migration is Migration.SERVER:
                raise ValueError(
                    f"{member!r} stays with the server; give {member.type_name} a `migration=`"
                )
        if to not in self.borrowers:
            raise ValueError(f"{to!r} does not take authority; it must join with takes_authority")
        self._offers.wish(root, self.borrowers[to])

    def attach(self, child: Entity, parent: Entity | None) -> None:
        if self.attachments.parent_of(child) == parent:
            return
        if parent is None:
            self.attachments.detach(child.id)
        else:
            self.attachments.attach(child, parent)
            self.ledger.recall(parent, _REATTACHED)
        # A loan's members never change, so both come home first.
        self.ledger.recall(child, _REATTACHED)

    def take_uploads(self) -> None:
        """Call this at the start of a tick. A world that is not running has everything at home."""
        for borrower in self.borrowers.values():
            if self._engine.stage is not Stage.RUNNING:
                self.ledger.take_all_from(borrower, _NOT_RUNNING)
            if borrower.uploads:
                self.intake.take(borrower)
            if borrower.requests:
                self._offers.consider_requests(borrower)

    def review(self) -> None:
        """Apply the changes of authority."""
        engine, ledger = self._engine, self.ledger
        self.forget_the_dying()
        recalls, ledger.recalls = ledger.recalls, {}
        for loan, why in recalls.items():
            ledger.bring_home(loan, why)
        for borrower in self.borrowers.values():
            if borrower.load:
                self._enforce_deadlines(borrower)
        for lent in self.intake.refused:
            if ledger.lent.get(lent.entity.id) is lent:
                ledger.step(lent.loan, Signal.CORRECT, f"a write was refused: {lent.refusal}")
        self.intake.refused.clear()
        if self.borrowers and engine.stage is Stage.RUNNING:
            self._offers.commit_accepted(self.borrowers.values())
            self._offers.offer_wishes()
            if engine.tick % self._review_ticks == 0:
                ledger.forget_the_past(self.borrowers.values())
                self._offers.offer_pins()
                self._offers.go_by_distance(self.borrowers.values())

    def forget_the_dying(self) -> None:
        """Call this before the store is flushed."""
        store, is_done = self._engine.store, False
        while not is_done and (self.ledger.loans or self.attachments):
            is_done = True
            dying = [slot for slots in store.dying.values() for slot in slots]
            for entity_id in store.slots["id"][dying].tolist() if dying else ():
                if store.get(entity_id) is not None:  # it has been restored since
                    continue
                self.attachments.forget(entity_id)
                if (loan := self.ledger.loans.get(entity_id)) is not None:
                    self.ledger.bring_home(loan, "one of its group was despawned")
                    is_done = False  # the hooks of those that came home may have despawned more

    def _enforce_deadlines(self, borrower: Borrower) -> None:
        engine = self._engine
        long_ago = engine.tick - self._patience_ticks
        is_silent = bool(borrower.loans) and borrower.heard_tick <= long_ago
        unanswered = (loan for n, loan in borrower.offers.items() if n not in borrower.accepted)
        if is_silent or any(loan.offered_tick <= long_ago for loan in unanswered):
            engine.counters["authority_timeouts"] += 1
            rested = engine.tick + max(1, round(REST_S * engine.game.tick_hz))
            borrower.rests_until = max(borrower.rests_until, rested)
            self.ledger.take_all_from(borrower, "its holder did not answer in time")
        elif engine.tick < borrower.rests_until:
            self.ledger.take_all_from(borrower, "too many of its holder's writes were refused")
        elif engine.stage is not Stage.RUNNING:
            self.ledger.take_all_from(borrower, _NOT_RUNNING)
