"""The cheat guard: evidence adds up and fades, and what follows from it comes at a random time."""

import heapq
import itertools
import logging
from collections import deque
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any

from gameplay.engine.login import Login
from netcore.closing import CloseCode
from overworld.access.addresses import Address, household_of
from overworld.access.cheat_log import CheatLog
from overworld.access.input_rate import InputRate
from overworld.access.policy import CheatGuard

if TYPE_CHECKING:
    from overworld.access.bans import Subject
    from overworld.access.gate import Gate
    from overworld.server.host import Host
    from overworld.server.hosted_world import HostedWorld
    from overworld.server.peer import Peer

log = logging.getLogger("overworld.cheats")

MAX_CASES = 20_000
_MAX_CHECKS, _MAX_NOTES, _MAX_NOTE_CHARS = 16, 8, 200
_REASON = "suspected of cheating"  # and never of what, which would help to find the trigger


@dataclass(eq=False)
class _Case:
    """An account's outlasts its sessions. A guest's belongs to one login."""

    key: str | Login
    at_s: float
    points: dict[str, float] = field(default_factory=dict)  # by check
    notes: deque[dict[str, Any]] = field(default_factory=lambda: deque(maxlen=_MAX_NOTES))
    who: dict[str, Any] = field(default_factory=dict)
    address: Address | None = None
    is_flagged: bool = False


class Cheats:
    def __init__(self, host: "Host", gate: "Gate", rules: CheatGuard, random: Random) -> None:
        self.audit = CheatLog(rules.log_file)
        self._host = host
        self._gate = gate
        self._rules = rules
        self._random = random
        self._cases: dict[str | Login, _Case] = {}  # the longest quiet first
        self._due: list[tuple[float, int, _Case]] = []
        self._serials = itertools.count()
        self._rates: dict[HostedWorld, InputRate] = {}

    def note(self, peer: "Peer", check: str, points: float, note: str) -> None:
        now_s, session, key = self._host.now_s(), peer.session, peer.login.account or peer.login
        case = self._cases.pop(key) if key in self._cases else _Case(key, now_s)
        self._cases[key] = case
        if len(self._cases) > MAX_CASES:
            del self._cases[next(iter(self._cases))]
        left = 0.5 ** ((now_s - case.at_s) / self._rules.half_life_s)
        case.at_s, case.points = now_s, {name: p * left for name, p in case.points.items()}
        if check not in case.points and len(case.points) >= _MAX_CHECKS:
            check = "other"
        case.points[check] = case.points.get(check, 0.0) + points
        engine, case.address = peer.world.engine, peer.link.caller.address
        case.notes.append({"tick": engine.tick, "check": check, "note": note[:_MAX_NOTE_CHARS]})
        case.who = {
            "account": session.account,
            "name": session.name,
            "address": peer.address,
            "world": engine.room.name,
            "session": session.id,
        }
        if not case.is_flagged and sum(case.points.values()) >= self._rules.threshold:
            case.is_flagged = True
            self._host.counters["cheats_flagged"] += 1
            delay_s = self._rules.delay_s * self._random.uniform(0.5, 1)
            heapq.heappush(self._due, (now_s + delay_s, next(self._serials), case))
            self._record("flagged", case)

    def note_dropped_inputs(self, world: "HostedWorld") -> None:
        """Whoever sends too fast has inputs dropped, so no other world needs watching."""
        if world in self._rates:
            self._rates[world].dropped_at_s = self._host.now_s()
        elif not world.engine.around.is_lockstep:
            self._rates[world] = InputRate(world, self._host.now_s())

    def watch(self, now_s: float) -> None:
        for world, rate in list(self._rates.items()):
            if world.has_stopped or not rate.review(now_s):
                del self._rates[world]
        while self._due and self._due[0][0] <= now_s:
            self._act(heapq.heappop(self._due)[2])

    def _act(self, case: _Case) -> None:
        gate, action = self._gate, self._rules.action
        if self._cases.get(case.key) is case:
            del self._cases[case.key]
        if action == "ban" and not self._ban(case):
            action = "kick"
        if action == "kick":
            for peer in gate.presence.of(case.who["account"]):
                if isinstance(case.key, str) or peer.login is case.key:
                    gate.presence.expel(peer, CloseCode.KICKED, _REASON)
        self._record({"log": "logged", "kick": "kicked", "ban": "banned"}[action], case)

    def _ban(self, case: _Case) -> bool:
        subject: Subject
        if isinstance(case.key, str):
            subject = case.key
        elif case.address is None or self._gate.porch.is_shared(case.address):
            return False
        else:
            subject = household_of(case.address)
        if self._gate.bans.find(subject if isinstance(subject, str) else None, case.address):
            return True  # the operator's own ban may be longer, and stands
        try:
            self._gate.ban([subject], _REASON, self._rules.ban_s)
        except ValueError as error:
            log.error("The cheat guard could not ban: %s", error)
            return False
        return True

    def _record(self, event: str, case: _Case) -> None:
        points = {check: round(value, 1) for check, value in case.points.items()}
        entry = {"time": round(self._gate.wall_s(), 3), "event": event, **case.who}
        self.audit.add(entry | {"points": points, "evidence": list(case.notes)})
