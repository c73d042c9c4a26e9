"""From a link's first message to who it is, or to a refusal."""

import functools
import logging
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from random import Random, SystemRandom
from typing import TYPE_CHECKING

from gameplay.engine.errors import JoinRefused
from gameplay.engine.login import Login
from netcore.closing import CloseCode, PeerFault
from overworld.access.addresses import is_loopback
from overworld.access.bans import Bans, Subject, notice_of
from overworld.access.cheats import Cheats
from overworld.access.confining import confined
from overworld.access.policy import Access
from overworld.access.porch import Porch
from overworld.access.presence import Presence

if TYPE_CHECKING:
    from overworld.access.ban_file import BanFile
    from overworld.access.hook_runner import HookRunner
    from overworld.server.host import Host
    from overworld.server.peer import Peer

log = logging.getLogger("overworld")

_NEEDS_TOKEN = "this server takes no guests; join it with a token"
_NEEDS_DECISION = "a guest came through a proxy; the server needs a key, or --allow-guests"
_HAS_NO_KEY = "this server has no key, so it cannot check a token"


class Gate:
    """`listens_on` is None for a host in virtual time, where nothing may wait or be random."""

    def __init__(self, host: "Host", access: Access, listens_on: str | None) -> None:
        if not isinstance(access, Access):
            raise TypeError(f"access takes an ow.Access, not a {type(access).__name__}")
        self.access = access
        self._host = host
        self._is_virtual = listens_on is None
        self._hooks = self._runner_of_hooks()
        is_local = (listens_on is None or is_loopback(listens_on)) and not access.trusted_proxies
        # Open to guests for no other reason than that only this machine can reach it
        self._is_private = is_local and access.key is None and access.allow_guests is None
        self._takes_guests = self._is_private or bool(access.allow_guests)
        if not (self._takes_guests or access.key or self._hooks):
            raise ValueError(_why_nobody_could_join(access, listens_on))
        if access.key is not None:
            from overworld.access.tokens import verify

            self._verify = functools.partial(verify, key=access.key, game=host.game.name)
        self.porch = Porch(access, host.limits, host.now_s, is_private=self._is_private)
        self.presence = Presence(host, access.second_login)
        self.wall_s: Callable[[], float] = host.now_s if self._is_virtual else time.time
        self._ban_file: BanFile | None = None
        self.bans = self._read_bans()
        random = Random(f"{host.seed} cheats") if self._is_virtual else SystemRandom()
        self.cheats = Cheats(host, self, access.cheat_guard, random)

    def _runner_of_hooks(self) -> "HookRunner | None":
        if not (hooks := self._host.game._hooks["login"]):
            return None
        from overworld.access.hook_runner import HookRunner

        return HookRunner(hooks, self._host.limits.login_s)

    def _read_bans(self) -> Bans:
        if self.access.bans_file is None:
            return Bans(self.wall_s)
        from overworld.access.ban_file import BanFile

        self._ban_file = BanFile(self.access.bans_file)
        bans = Bans(self.wall_s, self._ban_file.read())
        bans.on_change = self._ban_file.write_soon
        return bans

    def identify(self, peer: "Peer", login: Login, then: Callable[[], None]) -> None:
        """Set `peer.login` and call `then`, now or once the game's hooks have had their say."""
        peer.login = login
        self._host.refuse_if_draining()
        self._refuse_if_banned(peer, None)
        if login.token and self.access.key is not None:
            self._verify(login)
            self._refuse_if_banned(peer, login.account)
        elif login.token and self._hooks is None:
            raise PeerFault(_HAS_NO_KEY, CloseCode.NOT_AUTHENTICATED)
        if self._hooks is None:
            self._conclude(peer, then)
            return
        if self._hooks.pending >= self._host.limits.pending_logins:
            raise PeerFault("too many logins are being checked; try again", CloseCode.SERVER_FULL)
        run = self._hooks.run_now if self._is_virtual else self._hooks.start
        run(login, functools.partial(self._after_hooks, peer, login.token, then))

    def _after_hooks(
        self, peer: "Peer", token: str, then: Callable[[], None], error: BaseException | None
    ) -> None:
        if peer.link.closure is not None:
            return
        if error is None:
            try:
                peer.login = peer.login._checked_copy()
            except (TypeError, ValueError) as mistake:
                error = mistake
        try:
            if error is not None:
                raise self._fault_for(error, token)
            self._conclude(peer, then)
        except PeerFault as fault:
            peer.link.close(fault.code, fault.reason)

    def _fault_for(self, error: BaseException, token: str) -> PeerFault:
        from overworld.access.hook_runner import TooSlow

        def redacted(text: str) -> str:
            return text.replace(token, "[token]") if token else text

        host = self._host
        if isinstance(error, JoinRefused):
            return PeerFault(redacted(str(error)), CloseCode.NOT_AUTHENTICATED)
        if isinstance(error, TooSlow):
            reason = f"the login was not checked within {host.limits.login_s:g} s"
            return PeerFault(reason, CloseCode.HANDSHAKE_TIMEOUT)
        host.counters["game_errors"] += 1
        if host.opening.on_game_error is not None and isinstance(error, Exception):
            host.opening.on_game_error(error)
        elif (more := host.throttle.passes(("on_login", type(error)))) is not None:
            report = redacted("".join(traceback.format_exception(error)).rstrip())
            log.error("An on_login hook failed%s\n%s", more, report)
        return PeerFault("the login failed; the server's log says why", CloseCode.SERVER_ERROR)

    def _conclude(self, peer: "Peer", then: Callable[[], None]) -> None:
        peer.login.token = ""  # so that nothing that describes a session can leak it
        if peer.login.account is None:
            if not self._takes_guests:
                raise PeerFault(_NEEDS_TOKEN, CloseCode.NOT_AUTHENTICATED)
            if self._is_private and peer.link.caller.is_forwarded:
                raise PeerFault(_NEEDS_DECISION, CloseCode.NOT_AUTHENTICATED)
        self._refuse_if_banned(peer, peer.login.account)
        then()

    def let_in(self, peer: "Peer") -> None:
        """Queue a peer whose login is good for its world, or raise PeerFault."""
        login = peer.login
        peer.hello = replace(peer.hello, name=login.name)
        if login.world is not None:
            peer.hello = confined(self._host, peer.hello, peer.link.path, login.world)
        self.presence.make_room_for(login.account)
        self._host.placing.place(peer)
        self.presence.add(peer)

    def let_back_in(self, peer: "Peer") -> None:
        """A session's secret stands in for its token, which may have expired long ago."""
        self.presence.refuse_if_expelled(peer.hello.resume)
        if (stay := self._host.secrets.get(peer.hello.resume)) is not None:
            peer.login = stay.peer.login
            self._refuse_if_banned(peer, peer.login.account)
        self._host.placing.place(peer)

    def note_closed(self, peer: "Peer") -> None:
        if self._hooks is not None:
            self._hooks.cancel(peer.login)
        self.presence.note_closed(peer)

    def _refuse_if_banned(self, peer: "Peer", account: str | None) -> None:
        if (ban := self.bans.find(account, peer.link.caller.address)) is not None:
            raise PeerFault(notice_of(ban), CloseCode.BANNED)

    def ban(self, subjects: list[Subject], reason: str, seconds: float | None) -> int:
        self.bans.add(subjects, reason, seconds)
        is_kept = self._ban_file is not None or self._is_virtual
        note = "" if is_kept else " With no bans file, a restart forgets this."
        log.info("Banned %s: %r.%s", " and ".join(repr(str(s)) for s in subjects), reason, note)
        accounts = [subject for subject in subjects if isinstance(subject, str)]
        peers = self.presence.of(accounts[0]) if accounts == subjects else self.presence.everyone()
        ended = 0
        for peer in peers:
            if (ban := self.bans.find(peer.login.account, peer.link.caller.address)) is not None:
                self.presence.expel(peer, CloseCode.BANNED, notice_of(ban))
                ended += 1
        for world in self._host.running().values():
            for peer in list(
                world.attendance.resuming
            ):  # from an address that is not its session's
                if (ban := self.bans.find(None, peer.link.caller.address)) is not None:
                    peer.link.close(CloseCode.BANNED, notice_of(ban))
        return ended

    def watch(self, now_s: float) -> None:
        self.presence.watch(now_s)
        self.cheats.watch(now_s)

    def close(self) -> None:
        self.cheats.audit.close()
        if self._ban_file is not None:
            self._ban_file.close()


def _why_nobody_could_join(access: Access, listens_on: str | None) -> str:
    if access.allow_guests is False:
        cause = "guests are turned off"
    elif access.trusted_proxies:
        cause = "a server behind a proxy can be reached from other machines"
    else:
        cause = f"a server on {listens_on or 'every address'} can be reached from other machines"
    return (
        f"{cause}, so it needs a key for tokens (--key-file or OVERWORLD_KEY), or --allow-guests "
        "to let anyone in. In Python, give ow.Access(key_file=...) or ow.Access(allow_guests=True)."
    )
