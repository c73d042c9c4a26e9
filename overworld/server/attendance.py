"""One world's sessions and their links: joining, losing a link, resuming and leaving."""

import math
from collections import deque
from types import MappingProxyType
from typing import TYPE_CHECKING

from gameplay.engine.errors import JoinRefused
from gameplay.engine.rooms import JoinRequest
from gameplay.engine.session import Session
from gameplay.engine.stages import Stage
from netcore.closing import CloseCode, Closure
from overworld.server.peer import Peer, State
from overworld.server.stay import NO_SESSION, Signal, Standing, Stay
from overworld.server.welcoming import welcome_for

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld


class Attendance:
    def __init__(self, world: "HostedWorld") -> None:
        self.joining: dict[Peer, None] = {}
        self.resuming: dict[Peer, Stay] = {}
        self.playing: dict[int, Peer] = {}  # by seat; a suspended session's has a closed link
        self._world, self._host, self._engine = world, world.host, world.engine
        self._parting: deque[Stay] = deque()
        self._lost: deque[tuple[Peer, Stay]] = deque()
        self._suspended: dict[Stay, float] = {}  # since when, the oldest first

    @property
    def is_open(self) -> bool:
        return self._engine.stage in (Stage.RUNNING, Stage.PAUSED)

    @property
    def is_busy(self) -> bool:
        return bool((self.joining and self.is_open) or self.resuming or self._parting or self._lost)

    @property
    def next_expiry_s(self) -> float:
        return next(iter(self._suspended.values()), math.inf) + self._host.limits.resume_s

    def part(self, peer: Peer, closure: Closure) -> None:
        self._world.rouse()
        if peer in self.joining:
            del self.joining[peer]
            self._world.door.release(peer)
        elif peer in self.resuming:
            del self.resuming[peer]
        elif closure.is_loss:
            self._lost.append((peer, peer.stay))
        elif peer.stay.peer is peer:
            self._end(peer.stay, Signal.ENDED)

    def _end(self, stay: Stay, signal: Signal) -> None:
        if stay.standing is not Standing.GONE:
            stay.signal(signal)
            self._suspended.pop(stay, None)
            self._host.places.discard(stay)
            self._world.door.release(stay)
            self._parting.append(stay)

    def suspend_and_expire(self) -> None:
        while self._lost:
            peer, stay = self._lost.popleft()
            if stay.peer is peer and stay.standing is Standing.PLAYING:
                self._suspend(stay)
        while self._suspended and self.next_expiry_s < self._host.now_s():
            self._host.counters["resumes_expired"] += 1
            self._end(next(iter(self._suspended)), Signal.TIMED_OUT)

    def _suspend(self, stay: Stay) -> None:
        stay.signal(Signal.LINK_LOST)
        self._suspended[stay] = self._host.now_s()
        self._host.counters["suspends"] += 1
        self._engine.suspend(stay.session)

    def resume(self) -> bool:
        """After the steps, so that no command runs between the old link's scope and the new."""
        waiting = list(self.resuming.items())[: self._host.limits.joins_per_tick]
        for peer, stay in waiting:
            if not stay.accepts(peer.hello.resume):
                peer.link.close(CloseCode.SESSION_GONE, NO_SESSION)
                continue
            if stay.standing is Standing.PLAYING:
                stay.peer.link.close(CloseCode.REPLACED, "the session went on over another link")
                self._suspend(stay)
            if (closure := self._engine.roster.dropped.get(stay.session)) is not None:
                peer.link.close(closure.code, closure.reason)
                continue
            del self.resuming[peer], self._suspended[stay]
            stay.signal(Signal.RESUMED)
            if not self._host.is_shard:  # whose heir would not know the next secret
                stay.spend(peer.hello.resume)
            self._welcome(peer, stay)
            crossing, stay.crossing, engine = stay.crossing, None, self._engine
            self._host.counters["resumes" if crossing is None else "links_followed"] += 1
            engine.resume(stay.session, is_news=crossing is None)
            if crossing is not None:  # the inputs since then come again, and are not too many
                credit = crossing.input_credit + max(engine.tick - crossing.tick, 0)
                engine.seats.records["input_credit"][stay.session._seat] = credit
        return bool(waiting)

    def admit(self, most: int) -> None:
        door = self._world.door
        while most and self.joining and self.is_open:
            most -= 1
            peer = next(iter(self.joining))
            is_spectator, account = peer.hello.spectate, peer.login.account
            if account is not None:
                self._host.gate.presence.see_off_earlier(account)
            # The game may have locked it since the place was claimed.
            if refusal := door.refusal(is_spectator=is_spectator, is_claimed=True):
                if self._parting:  # whose seat may be the one that was promised
                    return
                self._host.placing.turn_away(peer, refusal)
                continue
            try:
                claims = MappingProxyType(peer.login.claims)
                self._engine.vet(
                    JoinRequest(peer.login.name, is_spectator, None, {}, account, claims)
                )
            except JoinRefused as error:
                peer.link.close(error._close_code, str(error))
                continue
            if peer not in self.joining:  # a hook has banned it
                continue
            del self.joining[peer]
            stay = Stay(self._seat(peer, is_spectator), peer, self._host.secrets)
            door.release(peer)
            self._host.places.discard(peer)
            self._host.places.add(stay)
            self._host.counters["joins"] += 1
            self._greet(stay)

    def _seat(self, peer: Peer, is_spectator: bool) -> Session:
        return self._engine.seat(
            peer.login.name,  # not the hello's, which a resume could change
            takes_authority=peer.hello.takes_authority,
            predicts=peer.hello.predict,
            is_spectator=is_spectator,
            account=peer.login.account,
            claims=peer.login.claims,
        )

    def _greet(self, stay: Stay) -> None:
        self._world.door.claim(stay, is_spectator=stay.session.is_spectator)
        self._welcome(stay.peer, stay)
        self._engine.greet(stay.session)
        if stay.session in self._engine.roster.dropped:  # so it must see nothing of the world
            self.close_dropped()

    def _welcome(self, peer: Peer, stay: Stay) -> None:
        session = stay.session
        peer.stay, peer.session, stay.peer = stay, session, peer
        self.playing[session._seat] = peer
        if peer.state is not State.GONE:  # as it is when a suspended session is moved
            peer.state, session._round_trip = State.PLAYING, peer.link.round_trip
            is_audited = self._world.audits.enrol(peer)
            peer.link.send(welcome_for(self._world, stay, peer.hello, is_audited))
            peer.route_inputs()

    def route_inputs(self) -> None:
        for peer in self.playing.values():
            peer.route_inputs()

    def hand_over(self, stay: Stay, to: "HostedWorld", *, is_spectator: bool) -> None:
        """End a stay's session here, and begin one there on the same link and secret."""
        before, peer, there = stay.session, stay.peer, to.attendance
        stay.note_move(self._engine.post.answers_owed(before))
        suspended_s = self._suspended.pop(stay, None)
        self._world.door.release(stay)
        self._leave(before)
        for resumer in [each for each, wanted in self.resuming.items() if wanted is stay]:
            there.resuming[resumer], resumer.world = self.resuming.pop(resumer), to
        peer.world, stay.session = to, there._seat(peer, is_spectator)
        peer.unconfirmed_moves += 1
        stay.session.data.update(before.data)
        stay.session._profile = before._profile
        there._greet(stay)
        if stay.standing is Standing.SUSPENDED and suspended_s is not None:
            waiting = [*there._suspended.items(), (stay, suspended_s)]
            there._suspended = dict(sorted(waiting, key=lambda pair: pair[1]))
            to.engine.suspend(stay.session)
        elif peer.state is State.GONE:
            there._lost.append((peer, stay))

    def close_dropped(self) -> None:
        for session, closure in list(self._engine.roster.dropped.items()):
            peer = self.playing[session._seat]
            peer.link.close(closure.code, closure.reason)
            self._end(peer.stay, Signal.ENDED)  # even if it had no link left to close

    def expel(self, stay: Stay, code: int, reason: str) -> None:
        self._world.rouse()
        stay.peer.link.close(code, reason)
        self._end(stay, Signal.ENDED)

    def close_all(self, code: int, reason: str) -> None:
        for peer in list(self.joining):
            self._host.placing.turn_away(peer, JoinRefused._with(CloseCode(code), reason))
        for peer in [*self.resuming, *self.playing.values()]:
            peer.link.close(code, reason)
        for peer in self.playing.values():
            self._end(peer.stay, Signal.ENDED)

    def see_off(self) -> bool:
        any_left = bool(self._parting)
        while self._parting:
            stay = self._parting.popleft()
            self._host.gate.presence.forget(stay.peer.login)
            self._leave(stay.session)
            if stay.peer.link.closure is not None:
                del stay.peer.stay  # so that both are freed now, and not by a full collection
        return any_left

    def _leave(self, session: Session) -> None:
        del self.playing[session._seat]
        self._world.switchboard.clear(session._seat)
        self._world.audits.peers.pop(session._seat, None)
        self._engine.leave(session)
