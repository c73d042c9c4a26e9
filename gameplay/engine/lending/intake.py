"""What borrowers send up: queued as it arrives, and applied at the start of a tick."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gameplay.engine.lending.ledger import Ledger
from gameplay.engine.lending.loans import Borrower, Lent
from gameplay.engine.lending.uploads import Refused, Uploads
from netcore.closing import CloseCode, PeerFault
from netcore.limits import Limits
from netcore.messages import unpack

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine

STRIKES = 3
STRIKES_WITHIN_S = 10.0
BARRED_S = 60.0
_REFUSAL_POINTS = 25
WRITES_SAVED_UP_S = 5.0  # more than an honest holder can have on its way
_WRITES_SLACK = 1.25


def read_upload(body: bytes) -> list[Any]:
    """[writes, accepted offers, requests, releases], with every part of the right shape."""
    upload = unpack(body, "an upload")
    if isinstance(upload, list) and len(upload) == 4 and all(type(p) is list for p in upload):
        writes, *numbers = upload
        is_shaped = all(
            type(write) is list and list(map(type, write)) == [int, int, int, dict]
            for write in writes
        )
        if is_shaped and all(type(number) is int for part in numbers for number in part):
            return upload
    raise PeerFault("an upload must be [writes, accepted offers, requests, releases]")


class Intake:
    def __init__(self, engine: "Engine", ledger: Ledger, limits: Limits) -> None:
        self.uploads = Uploads(engine, ledger)
        self.refused: list[Lent] = []
        # Told the entity's id, the session's id and the epoch of each write that is accepted.
        self.on_write: Callable[[int, int, int], None] | None = None
        self._engine = engine
        self._ledger = ledger
        self._most_held = limits.held_entities

    def receive(self, borrower: Borrower, body: bytes) -> None:
        """A write costs far more than its few bytes, so writes have an allowance of their own."""
        engine, upload = self._engine, read_upload(body)
        cost_ticks = len(upload[0]) / (self._most_held * _WRITES_SLACK)
        borrower.writes_spent_until = max(borrower.writes_spent_until, engine.tick) + cost_ticks
        if borrower.writes_spent_until > engine.tick + WRITES_SAVED_UP_S * engine.game.tick_hz:
            reason = f"the client sent more than {self._most_held} writes a tick"
            raise PeerFault(reason, CloseCode.FLOOD)
        borrower.uploads.append(upload)

    def take(self, borrower: Borrower) -> None:
        engine, ledger = self._engine, self._ledger
        uploads, borrower.uploads = borrower.uploads, []
        borrower.heard_tick = engine.tick
        for writes, accepted, requests, releases in uploads:
            self._take_writes(borrower, writes)
            borrower.accepted.update((n, None) for n in accepted if n in borrower.offers)
            room = self._most_held - len(borrower.requests)
            borrower.requests.update(dict.fromkeys(requests[:room]))
            if len(requests) > room:
                engine.counters["authority_requests_denied"] += len(requests) - room
            for loan in map(ledger.loans.get, releases):
                if loan is not None and loan.holder is borrower:
                    ledger.recalls.setdefault(loan, "its holder gave it back")

    def _take_writes(self, borrower: Borrower, writes: list[Any]) -> None:
        engine = self._engine
        for entity_id, epoch, applied, sent in writes:
            lent = self.uploads.find_current(borrower, entity_id, epoch)
            if lent is None or lent.is_refused or not lent.entity.alive:
                engine.counters["writes_stale"] += 1
                continue
            try:
                self.uploads.apply(borrower, lent, applied, sent)
            except Refused as refusal:
                self._refuse(borrower, lent, str(refusal))
            else:
                if self.on_write is not None:
                    self.on_write(entity_id, borrower.session.id, epoch)

    def _refuse(self, borrower: Borrower, lent: Lent, why: str) -> None:
        engine, tick_hz = self._engine, self._engine.game.tick_hz
        lent.is_refused, lent.refusal = True, why
        self.refused.append(lent)
        problem = f"the write of {borrower.session.name!r} to {lent.entity!r} is refused: {why}"
        engine.guard.warn("writes_refused", "Authority", problem)
        strikes = borrower.strikes
        if strikes and strikes[-1] == engine.tick:  # one fault may spoil many entities at once
            return
        engine.post.notify(borrower.session, "notice", problem)
        borrower.session.suspect("refused_write", _REFUSAL_POINTS, f"{lent.entity!r}: {why}")
        strikes.append(engine.tick)
        while strikes[0] < engine.tick - STRIKES_WITHIN_S * tick_hz:
            strikes.popleft()
        if len(strikes) >= STRIKES:
            strikes.clear()
            borrower.rests_until = engine.tick + round(BARRED_S * tick_hz)
            engine.counters["authority_revoked"] += 1
