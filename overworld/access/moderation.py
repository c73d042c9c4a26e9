"""What a server and a simulation both offer for putting players out and keeping them out."""

import copy
from typing import TYPE_CHECKING, Any

from gameplay.engine.login import check_account
from gameplay.engine.session import Session
from netcore.closing import CloseCode
from overworld.access.bans import Ban, subjects_of
from overworld.access.policy import MAX_BAN_S, check_positive

if TYPE_CHECKING:
    from overworld.server.host import Host


class Moderation:
    _host: "Host"

    def kick(self, who: str | Session, reason: str = "removed by the operator") -> int:
        """End a session, or every session of an account, and return how many that was.

        The client is told `reason`, and may join again.
        """
        presence = self._host.gate.presence
        if isinstance(who, Session):
            peers = [p for p in presence.of(who.account) if getattr(p, "session", None) is who]
        else:
            peers = presence.of(check_account(who))
        for peer in peers:
            presence.expel(peer, CloseCode.KICKED, str(reason))
        return len(peers)

    def ban(
        self,
        account: str | None = None,
        address: str | None = None,
        reason: str = "",
        seconds: float | None = None,
    ) -> int:
        """Keep an account, an address or a network out, for `seconds` or for good.

        Given both, it makes two bans. It returns how many sessions it ended.
        """
        if seconds is not None:
            check_positive(seconds, "seconds", MAX_BAN_S)
        return self._host.gate.ban(subjects_of(account, address), reason, seconds)

    def unban(self, account: str | None = None, address: str | None = None) -> bool:
        """Lift the ban on exactly this account or address, and say whether there was one."""
        return self._host.gate.bans.remove(subjects_of(account, address))

    @property
    def bans(self) -> list[Ban]:
        """The bans in force, the oldest first."""
        return self._host.gate.bans.current()

    @property
    def cheat_log(self) -> list[dict[str, Any]]:
        """The latest 1,000 entries of the cheat guard's audit log, the oldest first."""
        return copy.deepcopy(list(self._host.gate.cheats.audit.entries))
