"""An account across the cluster: one login at a time, and its profile in the store."""

import hashlib
import math
from typing import TYPE_CHECKING, Any

from gameplay.engine.login import Login
from netcore.closing import CloseCode, PeerFault
from overworld.cluster.brokers.chores import RETRY_S, Chore, patiently
from overworld.cluster.brokers.packing import pack, unpack
from overworld.cluster.leases.questions import Finding, Reply, Topic
from overworld.server.peer import Peer

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

_WAIT_S = 8.0


def _key_of(account: str) -> str:
    return f"profile.{hashlib.sha256(account.encode()).hexdigest()[:32]}"


class Accounts:
    """A profile goes with its session, and into its checkpoints. It is stored when that ends."""

    def __init__(self, shard: "Shard") -> None:
        self._shard, self._host = shard, shard.host
        self._writing: set[str] = set()
        self._held: dict[str, tuple[float, Any]] = {}  # profiles that have been read for a join
        self._looked_s = -math.inf
        shard.questions.answerers[Topic.ACCOUNT] = self._answer

    @property
    def is_busy(self) -> bool:
        return bool(self._writing)

    def concerns(self, peer: Peer) -> bool:
        host = self._host
        has_rules = host.game._profile is not None or host.gate.access.second_login != "allow"
        return has_rules and peer.login.account is not None

    def make_room_for(self, login: Login) -> Chore[None]:
        """Have the others apply the rule for a second login, and then read the profile."""
        shard, host, account, began_s = self._shard, self._host, login.account, self._shard.now_s()
        assert account is not None
        while True:
            found: Finding = yield shard.questions.ask(Topic.ACCOUNT, account)
            if found.shard:
                raise PeerFault("this account is logged in already", CloseCode.REFUSED)
            if found.is_sure and not self._is_passing(account):
                break
            if shard.now_s() - began_s > _WAIT_S:
                raise PeerFault("a shard does not answer; try again", CloseCode.SERVER_FULL)
            yield RETRY_S
        if (cls := host.game._profile) is None:
            return
        stored = yield from patiently(lambda: shard.broker.get(_key_of(account)))
        profile = host.profiles.of(account, cls)
        self._held[account] = shard.now_s() + _WAIT_S, profile
        is_newer_here = account in host.profiles.changed or account in self._writing
        if stored is not None and not is_newer_here:
            for name, value in unpack(stored.value).items():
                if name in cls._fields:
                    setattr(profile, name, value)
            host.profiles.changed.pop(account, None)

    def _is_passing(self, account: str) -> bool:
        """Whether a session of it may be on its way from here, or in a world not yet revived."""
        mark = pack(account)
        return self._shard.inheriting.is_busy or self._shard.couriers.holds(mark)

    def _answer(self, _asker: int, account: str) -> Reply:
        presence = self._host.gate.presence
        try:
            presence.make_room_for(account)
        except PeerFault:
            return Reply.HERE
        self.poll(at_once=True)
        is_leaving = account in presence._by_account and presence._rule != "allow"
        is_busy = is_leaving or account in self._writing or self._is_passing(account)
        return Reply.SOON if is_busy else Reply.NO

    def forget(self, account: str | None) -> None:
        """Its session has gone to another shard, with the profile."""
        self._host.profiles.changed.pop(account or "", None)

    def poll(self, *, at_once: bool = False) -> None:
        host, now_s = self._host, self._shard.now_s()
        if not (at_once or now_s - self._looked_s >= RETRY_S):
            return
        self._looked_s = now_s
        self._held = {name: held for name, held in self._held.items() if held[0] > now_s}
        here = host.gate.presence._by_account
        for account in sorted(host.profiles.changed.keys() - here.keys() - self._writing):
            self._writing.add(account)
            self._shard.chores.start(self._write(account))

    def _write(self, account: str) -> Chore[None]:
        packed = pack((profile := self._host.profiles.changed.pop(account))._to_plain())
        yield from patiently(lambda: self._shard.broker.put(_key_of(account), packed))
        self._held[account] = self._shard.now_s() + RETRY_S, profile
        self._writing.discard(account)
