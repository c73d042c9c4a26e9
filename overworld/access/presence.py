"""Who is here under which account, and putting them out."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gameplay.engine.login import Login
from netcore.closing import CloseCode, Closure, PeerFault
from overworld.access.policy import SecondLogin
from overworld.server.stay import Standing, Stay

if TYPE_CHECKING:
    from overworld.server.host import Host
    from overworld.server.peer import Peer

_ELSEWHERE = "this account has logged in elsewhere"


def _stay_of(peer: "Peer") -> Stay | None:
    return getattr(peer, "stay", None)


class Presence:
    """It keeps the peer that made each login, until that login's last session has left."""

    def __init__(self, host: "Host", rule: SecondLogin) -> None:
        self._host = host
        self._rule = rule
        self._by_account: dict[str | None, dict[Login, Peer]] = {}
        self._parting_words: dict[bytes, tuple[float, Closure]] = {}  # by secret, the oldest first

    def add(self, peer: "Peer") -> None:
        self._by_account.setdefault(peer.login.account, {})[peer.login] = peer

    def forget(self, login: Login) -> None:
        logins = self._by_account.get(login.account, {})
        if logins.pop(login, None) and not logins:
            del self._by_account[login.account]

    def note_closed(self, peer: "Peer") -> None:
        if not peer.hello.resume and _stay_of(peer) is None:
            self.forget(peer.login)

    def everyone(self) -> Iterator["Peer"]:
        for account in list(self._by_account):
            yield from self.of(account)

    def of(self, account: str | None) -> list["Peer"]:
        """The latest peer of each login that has not ended."""
        pairs = [(p, _stay_of(p)) for p in self._by_account.get(account, {}).values()]
        return [s.peer if s else p for p, s in pairs if not s or s.standing is not Standing.GONE]

    def make_room_for(self, account: str | None) -> None:
        """Apply the rule for a second login."""
        if account is None or self._rule == "allow":
            return
        earlier = self.of(account)
        # A suspended session gives way under either rule, or a crash would lock its player out.
        if self._rule == "refuse" and any(peer.link.closure is None for peer in earlier):
            raise PeerFault("this account is logged in already", CloseCode.REFUSED)
        for peer in earlier:
            self._host.counters["logins_replaced"] += 1
            self.expel(peer, CloseCode.KICKED, _ELSEWHERE)

    def see_off_earlier(self, account: str) -> None:
        """So that an account's `on_leave` runs before its next `on_join`, in whichever world."""
        for peer in list(self._by_account.get(account, {}).values()):
            if (stay := _stay_of(peer)) and stay.standing is Standing.GONE:
                stay.peer.world.rouse()
                stay.peer.world.receive()
                stay.peer.world.attendance.see_off()

    def expel(self, peer: "Peer", code: CloseCode, reason: str) -> None:
        if (stay := _stay_of(peer)) is None:
            peer.link.close(code, reason)
            return
        until_s = self._host.now_s() + self._host.limits.resume_s
        self._parting_words[stay.secret] = until_s, Closure(code, reason)
        peer.world.attendance.expel(stay, code, reason)

    def refuse_if_expelled(self, secret: bytes) -> None:
        """One who had no link when they were put out learns why when they try to resume."""
        if secret in self._parting_words:
            closure = self._parting_words[secret][1]
            raise PeerFault(closure.reason, CloseCode(closure.code))

    def watch(self, now_s: float) -> None:
        words = self._parting_words
        while words and words[oldest := next(iter(words))][0] < now_s:
            del words[oldest]
