"""Where a shard's links go: into a world here, or on to the shard that has their place."""

import math
import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from gameplay.engine.errors import JoinRefused
from gameplay.engine.login import Login
from gameplay.engine.rooms import Room
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.link import Nobody
from netcore.messages import Kind, pack_message
from overworld.cluster.borders.balancing import PLAYER_LOAD
from overworld.cluster.brokers.chores import RETRY_S, Chore
from overworld.cluster.checkpoints.travellers import Packed, give_up_on
from overworld.cluster.leases.questions import Finding, Reply, Topic
from overworld.server.peer import Peer, State
from overworld.server.placing import Placing
from overworld.server.stay import NO_SESSION, Stay

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

MOST_WAITING = 4096
WAIT_S = 10.0  # for a link whose place cannot be found yet, as during a fail-over
_FOLLOW_S = 2.0  # for a client whose session has crossed
_UNHEARD_OF_S = 0.6  # for word of a room or a session that may be new
_MOST_REDIRECTS = 3
_CUT_OFF = "this shard is cut off from its cluster"


class Desk(Placing):
    def __init__(self, shard: "Shard") -> None:
        super().__init__(shard.host)
        self._shard = shard
        self._waiting: dict[Peer, None] = {}
        self._by_secret: dict[bytes, Peer] = {}
        self._old_links: deque[tuple[float, Peer]] = deque()
        self._awaited: deque[tuple[float, Stay, object]] = deque()
        self._sent: Counter[int] = Counter()  # to create a room, since their leases were written
        self._sent_s = -math.inf
        shard.questions.answerers[Topic.SESSION] = self._answer

    def place(self, peer: Peer) -> None:
        shard, secret = self._shard, peer.hello.resume
        if shard.is_cut_off:
            raise PeerFault(_CUT_OFF, CloseCode.SILENT)
        if secret in self._host.secrets and not shard.draining.has_halted:
            super().place(peer)
        elif secret or shard.accounts.concerns(peer) or not self._try_to_join(peer, 0):
            if len(self._waiting) >= MOST_WAITING:
                raise PeerFault("too many links wait at this shard", CloseCode.SERVER_FULL)
            if secret:
                peer.login, self._by_secret[secret] = Login(), peer
            self._waiting[peer] = None
            shard.chores.start(self._attend(peer))

    def _attend(self, peer: Peer) -> Chore[None]:
        try:
            yield from (self._find_session if peer.hello.resume else self._find_world)(peer)
        except PeerFault as fault:
            if peer.state is not State.WAITING:
                yield 0  # its hello is still being handled
            peer.link.close(fault.code, fault.reason)
        self._waiting.pop(peer, None)
        if self._by_secret.get(peer.hello.resume) is peer:
            del self._by_secret[peer.hello.resume]

    def _find_session(self, peer: Peer) -> Chore[None]:
        shard, secret = self._shard, peer.hello.resume
        began_s, denied_s = shard.now_s(), math.inf
        while peer in self._waiting and peer.link.closure is None:
            if shard.now_s() - began_s > WAIT_S:
                raise PeerFault("the session's shard does not answer", CloseCode.SILENT)
            found: Finding = yield shard.questions.ask(Topic.SESSION, secret)
            if peer not in self._waiting:
                return
            if found.shard:
                self._send_on(peer, found.shard)
            self._host.gate.presence.refuse_if_expelled(secret)
            if not found.is_sure or self._answer(shard.number, secret) is not Reply.NO:
                denied_s = math.inf
            elif shard.now_s() - denied_s >= _UNHEARD_OF_S:
                raise PeerFault(NO_SESSION, CloseCode.SESSION_GONE)
            else:  # shards answer at different moments, so one round can miss a session that moves
                denied_s = min(denied_s, shard.now_s())
            yield 2 * RETRY_S

    def _answer(self, asker: int, secret: bytes) -> Reply:
        shard = self._shard
        if (stay := self._host.secrets.get(secret)) is not None:
            is_crossing = shard.border is not None and shard.border.crossings.note_link(stay, asker)
            return Reply.SOON if is_crossing or shard.draining.has_halted else Reply.HERE
        if asker != shard.number and secret in self._host.gate.presence._parting_words:
            return Reply.HERE  # which will tell them why
        return Reply.SOON if shard.inheriting.is_busy or shard.couriers.holds(secret) else Reply.NO

    def _find_world(self, peer: Peer) -> Chore[None]:
        shard, began_s = self._shard, self._shard.now_s()
        is_checked = not shard.accounts.concerns(peer)
        while peer.link.closure is None:
            waited_s = shard.now_s() - began_s
            if not is_checked and self._shard_for(peer, waited_s) == shard.number:
                yield from shard.accounts.make_room_for(peer.login)
                is_checked = True
            elif self._try_to_join(peer, waited_s):
                return
            elif waited_s > WAIT_S:
                raise PeerFault("the world's shard does not answer", CloseCode.SERVER_FULL)
            else:
                yield RETRY_S / 2

    def _try_to_join(self, peer: Peer, waited_s: float) -> bool:
        if not (to := self._shard_for(peer, waited_s)):
            return False
        if to != self._shard.number:
            self._sent[to] += peer.hello.create is not None and peer.hello.match is None
            self._send_on(peer, to)
        super().place(peer)
        self._shard.rooms.hurry()
        return True

    def _shard_for(self, peer: Peer, waited_s: float) -> int:
        """0 if that cannot be said yet. This shard refuses what no shard has."""
        shard, hello, directory = self._shard, peer.hello, self._host.directory
        if not (shard.may_act and shard.is_ready):
            return 0
        is_last = hello.redirects >= _MOST_REDIRECTS
        if hello.create is None and hello.match is None:
            name = hello.world or unquote(peer.link.path.strip("/")) or directory.default
            name = directory.name_of(re.sub(r"\s", "", hello.code)) or "" if hello.code else name
            if name == shard.split_name and shard.draining.has_begun:
                return self._least_loaded()
            if name in directory.worlds and not directory.worlds[name].has_stopped:
                return 0 if shard.draining.has_halted else shard.number
            if (found := shard.rooms.named(name)) is not None and not is_last:
                return found[0] if shard.members.is_present(found[0]) else 0
            is_due = name in shard.charter.worlds and not shard.host.game.rooms.clients_create
            is_known = shard.is_settled and waited_s >= (WAIT_S / 2 if is_due else _UNHEARD_OF_S)
            return shard.number if is_known else 0
        if hello.match is not None and not is_last:
            for _, to, room in self._matches(peer):
                if shard.members.is_present(to) and not room.locked:
                    return to
        is_sent = hello.redirects and not shard.draining.has_begun
        return shard.number if is_sent else self._least_loaded(is_exact=hello.match is None)

    def _matches(self, peer: Peer) -> Iterator[tuple[int, int, Room]]:
        rules, is_spectator = self._host.game.rooms, peer.hello.spectate
        try:
            wanted = self.checked_options(peer.hello.match)
        except JoinRefused as refusal:
            raise PeerFault(str(refusal), refusal._close_code) from None
        for listed in self._shard.rooms.matching(wanted):
            room = listed[2]
            if is_spectator:
                has_place = room.spectators < rules.spectators
            else:
                is_spared = rules.clients_create and room.name == self._host.directory.default
                has_place = not is_spared and room.players < (room.seats or math.inf)
            if room.listed and has_place:
                yield listed

    def _least_loaded(self, *, is_exact: bool = False) -> int:
        """Unless `is_exact`, it goes by the leases alone, so that all shards name the same."""
        sent = self._sent if is_exact else Counter()
        takers = self._shard.members.takers()
        loads = {each.shard: each.load + 2 * PLAYER_LOAD * sent[each.shard] for each in takers}
        if (to := min(loads, key=loads.__getitem__, default=0)) == self._shard.number:
            self._sent[to] += is_exact
        return to

    def _rooms(self, where: Mapping[str, Any], after: int) -> Iterator[tuple[int, Room]]:
        return ((at, room) for at, _, room in self._shard.rooms.matching(where) if at >= after)

    def route(self, peer: Peer, to: int | None, path: str = "") -> None:
        member = self._shard.members.all.get(to or 0)
        route = {"to": member and member.lease.url + path, "fallbacks": self._host.fallbacks}
        peer.link.send(pack_message(Kind.ROUTE, route))

    def _send_on(self, peer: Peer, to: int) -> None:
        self.route(peer, to, "" if peer.hello.resume else peer.link.path.rstrip("/"))
        self._host.counters["redirects"] += 1
        raise PeerFault("this is for another shard", CloseCode.REPLACED)

    def note_seated(self, stay: Stay, packed: Packed) -> None:
        """A session has come, and its client may be waiting already."""
        if stay.moves != packed["moves"]:  # from a shard that died
            give_up_on(stay)
        self._awaited.append((self._shard.now_s() + _FOLLOW_S, stay, stay.crossing))
        if (peer := self._by_secret.pop(stay.secret, None)) and peer.link.closure is None:
            del self._waiting[peer]
            try:
                self._host.gate.let_back_in(peer)
            except PeerFault as fault:
                peer.link.close(fault.code, fault.reason)

    def refuse(self, secret: bytes, code: CloseCode, reason: str) -> None:
        until_s = self._shard.now_s() + self._host.limits.resume_s
        self._host.gate.presence._parting_words[secret] = until_s, Closure(code, reason)

    def let_go(self, peer: Peer) -> None:
        """What still comes over this link is for its session's next shard, and is sent again."""
        if peer.link.closure is None:
            peer.link.divert()
            peer.link.receiver, peer.state = Nobody(), State.GONE
            self._old_links.append((self._shard.now_s() + _FOLLOW_S, peer))

    def poll(self) -> None:
        shard, host, now_s = self._shard, self._host, self._shard.now_s()
        while self._old_links and self._old_links[0][0] <= now_s:
            peer = self._old_links.popleft()[1]
            if peer.link.closure is None and shard.couriers.holds(peer.stay.secret):
                self._old_links.append((now_s + _FOLLOW_S, peer))  # its next link still waits
            else:
                peer.link.close(CloseCode.REPLACED, "the session has gone to another shard")
        while self._awaited and self._awaited[0][0] <= now_s and shard.may_act:
            _, stay, crossing = self._awaited.popleft()
            if stay.crossing is crossing:
                give_up_on(stay)
        if now_s - self._sent_s >= shard.terms.lease_s:
            self._sent, self._sent_s = Counter(), now_s
        if shard.is_cut_off:
            for link in list(host.listener.links):
                link.close(CloseCode.SILENT, _CUT_OFF)
            return
        others = sorted(
            shard.members.takers(), key=lambda lease: (lease.shard - shard.number) % 997
        )
        fallbacks = [lease.url for lease in others if lease.shard != shard.number][:3]
        if set(fallbacks) - set(host.fallbacks):
            host.fallbacks = fallbacks
            for world in host.worlds.values():
                for peer in world.playing.values():
                    self.route(peer, None)
