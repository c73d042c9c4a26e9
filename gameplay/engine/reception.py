"""The half of an engine that sees sessions in and out, and tells them where they are."""

import hashlib
import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, cast

from gameplay.engine.errors import JoinRefused, SaveError
from gameplay.engine.guard import log
from gameplay.engine.rooms import JoinRequest
from gameplay.engine.session import Session
from gameplay.engine.stages import Stage
from gameplay.engine.systems import name_of
from gameplay.engine.whereabouts import within
from netcore.closing import CloseCode

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine

_JOIN_FAILED = "the game failed while this player joined; the server's log says why"


class Reception:
    def __init__(self) -> None:
        self._engine = cast("Engine", self)
        self._stage_told = Stage.RUNNING  # what a client takes it to be until it is told

    def vet(self, request: JoinRequest) -> None:
        """Raises JoinRefused unless the game lets them in."""
        engine = self._engine
        try:
            if request.account is not None and engine.game._profile is not None:
                engine.around.profiles.of(request.account, engine.game._profile)
        except SaveError as error:
            engine.guard.report("a profile", error)
            raise JoinRefused._with(CloseCode.SERVER_ERROR, _JOIN_FAILED) from None
        for hook in engine.game._hooks["admit"]:
            try:
                hook(engine.world, request)
            except JoinRefused:
                raise
            except Exception as error:
                engine.guard.report(name_of(hook), error)
                raise JoinRefused._with(CloseCode.SERVER_ERROR, _JOIN_FAILED) from None

    def seat(
        self,
        name: str,
        *,
        takes_authority: bool = False,
        predicts: bool = False,
        is_spectator: bool = False,
        account: str | None = None,
        claims: Mapping[str, Any] | None = None,
        session_id: int | None = None,
    ) -> Session:
        engine, game = self._engine, self._engine.game
        session = engine.roster.add(name, session_id)
        session._engine, session._is_spectator = engine, is_spectator
        session.account, session.claims = account, MappingProxyType(claims or {})
        session._set(predicts=predicts)
        if takes_authority and not is_spectator:
            engine.lender.enrol(session)
        if takes_authority or (predicts and any(system.predicted for system in engine.systems)):
            self._tell_terms(session)
        if engine.stage is not Stage.RUNNING or engine.tick != engine.running_ticks:
            self._tell_stage(session)
        session.view_m = game.view_m
        if is_spectator:
            session._wants_avatar = False
            session.viewpoint = game.size_m[0] / 2, game.size_m[1] / 2
            session.view_m = max(game.view_m, math.hypot(*game.size_m))
        session.budget_bytes_per_s = engine.around.budget_bytes_per_s or game.budget_bytes_per_s
        engine.roster.new_views.pop(session, None)  # its welcome says
        engine.replicator.link(session._seat)
        engine.room.count(1, is_spectator=is_spectator)
        return session

    def _tell_terms(self, session: Session) -> None:
        world = self._engine.world
        # Its own seed, from which the world's cannot be worked out
        digest = hashlib.sha256(f"{world.seed} {session.id}".encode()).digest()
        tunables = world.tunables._shared()
        self._engine.post.notify(session, "terms", tunables, int.from_bytes(digest[:6]))

    def retune(self, changes: Mapping[str, object]) -> None:
        """Call this between ticks, with checked values."""
        engine, before = self._engine, self._engine.world.tunables
        old = {
            name: before._values[name] for name in changes if before._values[name] != changes[name]
        }
        if not old:
            return
        engine.venue.rouse()
        engine.world.tunables = type(before)(**{**before._values, **changes})
        if old.keys() - before._server_only:
            is_predicted = any(system.predicted for system in engine.systems)
            predicts = (engine.seats.records["predicts"] & is_predicted).tolist()
            for session in engine.roster.by_id.values():
                if session.takes_authority or predicts[session._seat]:
                    self._tell_terms(session)
        self.call_hooks("tune", old)

    def _tell_stage(self, session: Session) -> None:
        engine = self._engine
        engine.post.notify(session, "stage", engine.stage.value, engine.tick - engine.running_ticks)

    @property
    def has_news(self) -> bool:
        return self._engine.stage is not self._stage_told or self._engine.room.has_news

    def tell_news(self) -> None:
        engine = self._engine
        if engine.stage is not self._stage_told:
            self._stage_told = engine.stage
            for session in engine.roster.by_id.values():
                self._tell_stage(session)
        if engine.room.has_news:
            engine.room.has_news, described = False, engine.room.describe()
            for session in engine.roster.by_id.values():
                if session._room_told not in (None, described):
                    session._room_told = described
                    engine.post.notify(session, "room", described)

    def greet(self, session: Session) -> None:
        with within(self._engine, session):
            log.debug("%r joined", session.name)
            self._greet(session)

    def _greet(self, session: Session) -> None:
        engine = self._engine
        for hook in engine.game._hooks["spectate" if session.is_spectator else "join"]:
            try:
                hook(engine.world, session)
            except JoinRefused as refusal:
                engine.roster.drop(session, refusal._close_code, str(refusal))
            except Exception as error:
                engine.roster.drop(session, CloseCode.SERVER_ERROR, _JOIN_FAILED)
                engine.guard.report(name_of(hook), error)
            engine.dispatch.deliver(engine.world)

    def suspend(self, session: Session) -> None:
        """Its link is lost, or is about to be replaced."""
        self._engine.lender.set_linked(session, False)
        self._engine.post.take_back(session)
        self._engine.roster.suspend(session)
        self._call_players_hooks("suspend", session)

    def resume(self, session: Session, *, is_news: bool = True) -> None:
        """A suspended session has a new link, which has been sent its welcome."""
        session._suspended, session._is_resyncing = False, True
        self._engine.replicator.link(session._seat)
        self._engine.lender.set_linked(session, True)
        if is_news:
            self._call_players_hooks("resume", session)

    def leave(self, session: Session) -> None:
        engine = self._engine
        with within(engine, session):
            log.debug("%r left", session.name)
        engine.lender.remove(session)
        try:
            self._call_players_hooks("leave", session)
        finally:
            self.unseat(session)

    def unseat(self, session: Session) -> None:
        engine = self._engine
        engine.replicator.unlink(session._seat)
        engine.roster.remove(session)
        engine.room.count(-1, is_spectator=session.is_spectator)

    def _call_players_hooks(self, name: str, session: Session) -> None:
        if not session.is_spectator:
            self.call_hooks(name, session)

    def call_hooks(self, name: str, *arguments: object) -> bool:
        engine = self._engine
        hooks = engine.game._hooks[name]
        with within(engine, next((each for each in arguments if isinstance(each, Session)), None)):
            outcomes = [engine.dispatch.run(hook, engine.world, *arguments) for hook in hooks]
        return all(outcomes)
