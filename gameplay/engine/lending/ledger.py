"""Carrying out the steps of the migration state machine. Roles change only here, between ticks."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from gameplay.engine.lending.loans import Borrower, Lent, Loan, Move
from netcore.messages import pack
from replication.authority.migration import NEXT, Custody, Signal
from replication.authority.roles import AUTHORITY_LANE, EPOCH_LANE, SERVER
from replication.netobjects.entity import Entity
from replication.netobjects.handover import state_of
from replication.netobjects.structs import NO_SEAT

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine

COOLDOWN_S = 2.0
REMEMBERED_MOVES = 32_768


class Ledger:
    def __init__(self, engine: "Engine") -> None:
        self.loans: dict[int, Loan] = {}  # by each member's id, unless it is at home
        self.lent: dict[int, Lent] = {}
        self.recalls: dict[Loan, str] = {}  # to come home at the end of this tick, and why
        self.last_moves: OrderedDict[int, Move] = OrderedDict()  # by id, the oldest first
        self.settled_until: dict[int, int] = {}  # by root's id, the tick when its cooldown ends
        self._engine = engine
        self._last_offer = 0

    def may_know(self, borrower: Borrower, entity_id: int) -> bool:
        """Whether an entity exists and no rule hides it from this session, however far it is."""
        entity, session = self._engine.store.get(entity_id), borrower.session
        if entity is None:
            return False
        rule = entity.visibility
        is_shown = not rule.hidden and rule.team in (None, session.team)
        return is_shown or session.id in (entity.controller_id, entity.authority_id)

    def recall(self, entity: Entity, why: str, then: Callable[[], None] | None = None) -> None:
        """Take an entity back at the end of this tick, and then do something with it."""
        if (loan := self.loans.get(entity.id)) is not None:
            self.recalls.setdefault(loan, why)
            if then is not None:
                loan.on_return.append(lambda: then() if entity.alive else None)

    def recall_for_task(self, entity: Entity, start: Callable[[], None]) -> None:
        self.recall(entity, "the server started a task on it", start)

    def bring_home(self, loan: Loan, why: str) -> None:
        if loan.custody is not Custody.HOME:
            self.step(loan, Signal.RECALL, why)

    def take_all_from(self, borrower: Borrower, why: str) -> None:
        for loan in list(borrower.offers.values()):
            self.step(loan, Signal.WITHDRAW)
        for loan in list(borrower.loans):
            self.bring_home(loan, why)

    def forget_the_past(self, borrowers: Iterable[Borrower]) -> None:
        now = self._engine.tick
        self.settled_until = {i: tick for i, tick in self.settled_until.items() if tick > now}
        for borrower in borrowers:
            if debts := borrower.travel_debts:
                borrower.travel_debts = {i: tick for i, tick in debts.items() if tick > now}

    def offer(self, loan: Loan, to: Borrower, why: str) -> None:
        if loan.offeree is not None:
            self.step(loan, Signal.WITHDRAW)
        loan.custody, _ = NEXT[loan.custody, Signal.OFFER]
        self._last_offer += 1
        loan.offeree, loan.offer_number, loan.offered_tick = to, self._last_offer, self._engine.tick
        to.offers[loan.offer_number], loan.offered_why = loan, why
        to.load += len(loan.members)
        self.loans.update((member.id, loan) for member in loan.members)
        self._engine.post.notify(to.session, "offer", loan.offer_number)

    def step(self, loan: Loan, signal: Signal, why: str = "") -> None:
        loan.custody, commits = NEXT[loan.custody, signal]
        holder = {Signal.ACCEPT: loan.offeree, Signal.RECALL: None}.get(signal, loan.holder)
        if loan.offeree is not None:
            del loan.offeree.offers[loan.offer_number]
            loan.offeree.accepted.pop(loan.offer_number, None)
            loan.offeree.load -= len(loan.members)
            loan.offeree = None
        if loan.custody is Custody.HOME:  # before the game's hooks, which may come back here
            for member in loan.members:
                del self.loans[member.id]
        if commits:
            self._note_move(loan, holder, why or loan.offered_why)
            self._commit(loan, holder)
        while loan.custody is Custody.HOME and loan.on_return:
            self._engine.guard.call(loan.on_return.pop(0))

    def _note_move(self, loan: Loan, holder: Borrower | None, why: str) -> None:
        giver, taker = (
            (b.session.id, b.session.name) if b else None for b in (loan.holder, holder)
        )
        move = Move(self._engine.tick, giver, taker, loan.members[0].id, why)
        for member in loan.members:
            self.last_moves[member.id] = move
            self.last_moves.move_to_end(member.id)
        while len(self.last_moves) > REMEMBERED_MOVES:
            self.last_moves.popitem(last=False)

    def _commit(self, loan: Loan, holder: Borrower | None) -> None:
        engine, former = self._engine, loan.holder
        if former is not None:
            del former.loans[loan]
            former.load -= len(loan.members)
        if holder is not None:
            if not holder.loans:
                holder.heard_tick = engine.tick
            holder.loans[loan] = None
            holder.load += len(loan.members)
        loan.holder = holder
        cooldown_ticks = round(COOLDOWN_S * engine.game.tick_hz)
        self.settled_until[loan.members[0].id] = engine.tick + cooldown_ticks
        living = [member for member in loan.members if member.alive]
        for member in loan.members:
            if (lent := self.lent.pop(member.id, None)) is not None and former is not None:
                engine.post.notify(former.session, "revoke", member.id, lent.epoch)
                former.travel_debts[member.id] = lent.travel_spent_until
                # What these did to the holder's copy is lost with the epoch, so none is doubled.
                engine.dispatch.put_back(lent.entity, lent.messages)
        for member in living:
            self._set_roles(member, holder)
        if holder is not former:
            engine.counters["migrations"] += len(living)
        for member in living:
            if holder is None:
                engine.tasks.promote(member)
            else:
                self._grant(member, loan, holder, was_home=former is None)

    def _set_roles(self, entity: Entity, holder: Borrower | None) -> None:
        store, table = self._engine.store, entity._table
        store.set_owned(entity, holder is None)
        row = entity._find_row()
        table.cells[AUTHORITY_LANE, row] = holder.session.id if holder else SERVER
        table.cells[EPOCH_LANE, row] += 1
        store.slots["holder"][entity._slot] = holder.session._seat if holder else NO_SEAT

    def _grant(self, entity: Entity, loan: Loan, holder: Borrower, *, was_home: bool) -> None:
        engine, epoch = self._engine, entity.epoch
        spent_until = max(engine.tick, holder.travel_debts.pop(entity.id, 0.0))
        self.lent[entity.id] = Lent(entity, loan, epoch, spent_until)
        state = state_of(entity, lambda entity_id: self.may_know(holder, entity_id))
        holder.granted_bytes += len(pack(state))
        paused_ticks = engine.tick - engine.running_ticks
        engine.post.notify(holder.session, "grant", entity.id, epoch, paused_ticks, state)
        if was_home:
            engine.tasks.demote(entity)
