"""All that a client keeps of one session: its mirror, and the game's code that runs on it."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from typing import Any

from client_sdk.clone_world import CloneWorld, Terms
from client_sdk.drawing.drawing import Drawing
from client_sdk.holding.holder import Holder
from client_sdk.mirror import Mirror
from client_sdk.prediction.predicted_world import PredictedWorld
from client_sdk.prediction.predictor import Predictor
from client_sdk.replies import Replies
from client_sdk.upstream import Upstream
from client_sdk.welcome import Welcome
from gameplay.engine.assets import AssetSource
from gameplay.engine.errors import CommandError
from gameplay.engine.game import Game
from gameplay.engine.guard import Guard
from gameplay.engine.rooms import RoomInfo
from gameplay.engine.stages import Stage
from gameplay.engine.tasks.runner import TaskRunner
from netcore.closing import CloseCode, PeerFault
from replication.netobjects.audit import View, held_view
from replication.netobjects.decoder import Applied, Decoder
from replication.netobjects.schema import Schema, first_difference
from replication.netobjects.snapshot import read_snapshot
from replication.netobjects.store import Store
from replication.netobjects.wire import ASLEEP, HELD_BACK
from replication.synctree.records import Event

log = logging.getLogger("overworld.client")

_STAGES = {stage.value: stage for stage in Stage}
_KNOWN_MAIL = {"event", "reply", "error", "avatar", "notice", "terms", "stage", "view", "room"}


def _agreed(game: Game | None, theirs: Schema) -> Schema:
    if game is None:
        return theirs
    ours = game._blueprint().schema
    if ours.hash != theirs.hash:
        difference = first_difference(ours.description, theirs.description)
        reason = f"this game differs from the server's: {difference}"
        raise PeerFault(reason, CloseCode.SCHEMA_MISMATCH)
    return ours


def _options(game: Game, room: RoomInfo) -> Any:
    try:
        return game.rooms.options(**room.options)
    except (TypeError, ValueError) as error:
        reason = f"this game differs from the server's: {error}"
        raise PeerFault(reason, CloseCode.SCHEMA_MISMATCH) from None


class Replica:
    def __init__(
        self,
        welcome: Welcome,
        game: Game | None,
        uplink: Upstream,
        guard: Guard,
        now_s: Callable[[], float],
        assets: AssetSource,
    ) -> None:
        self.store = store = Store(_agreed(game, welcome.schema), is_mirror=True)
        self.decoder = Decoder(store)
        self.mirror = Mirror(store, welcome.world)
        self.replies = Replies()
        self.broadcasts: list[str] = []  # not yet announced
        self.avatar_id: int | None = None
        self.welcome = welcome
        self.room = welcome.room
        self.terms = Terms(assets, game and game._blueprint().tunables())
        self.terms.options = game and _options(game, welcome.room)
        self.holder: Holder | None = None
        self.predictor: Predictor | None = None
        self._drawing: Drawing | None = None
        self._game = game
        self._uplink = uplink
        self._guard = guard
        self._now_s = now_s
        self._mail_received = 0
        self._was_asleep = False
        self._worlds: list[CloneWorld] = []
        if game is None:
            self._tasks = TaskRunner(store, self.mirror, guard)
            return
        self.holder = Holder(
            game, store, self.decoder, welcome.world, self.terms, guard, uplink.send
        )
        self._tasks = self.holder.tasks
        self._worlds.append(self.holder.world)
        if uplink.hello.predict:
            world = PredictedWorld(store, welcome.world, self.terms, game)
            self.predictor = Predictor(world, game._blueprint().systems, welcome.session_id, guard)
            self._worlds.append(world)

    @property
    def drawing(self) -> Drawing:
        """Poses are kept from its first use on, so a client that never draws pays nothing."""
        if self._drawing is None:
            self._drawing = Drawing(self.store, self.predictor, self.welcome.is_lockstep)
            tick = self._uplink.server_tick
            self._drawing.note_snapshot(tick, [], self._now_s(), was_held_back=False)
        return self._drawing

    @contextlib.contextmanager
    def applying(self, message: bytes, arrived_s: float) -> Iterator[tuple[Applied, list[Event]]]:
        """Apply a snapshot. Those that left can be read until the end of the block."""
        snapshot, tick = read_snapshot(message), self._uplink.server_tick
        if self.predictor is not None:
            self.predictor.lift()
        applied = self.decoder.apply(snapshot)
        if self.holder is not None:
            self.holder.note_tick(tick)
        try:
            events = self._open_mail(snapshot.mail) if snapshot.mail else []
            if self._drawing is not None:
                if self._was_asleep:
                    self._drawing.note_rest(tick - 1)
                is_held = bool(snapshot.flags & HELD_BACK)
                self._drawing.note_snapshot(tick, applied.entered, arrived_s, was_held_back=is_held)
            self._was_asleep = bool(snapshot.flags & ASLEEP)
            self.run_update_hooks()
            if self.predictor is not None:
                self.predictor.replay(tick, self._uplink.inputs_applied, snapshot.exact, arrived_s)
            if self._tasks.lanes and self._tasks.has_code:
                self._tasks.refresh_slots((slot, -1) for slot in applied.entered)
                self._tasks.refresh_slots(self.decoder.changed_nodes(applied))
            yield applied, events
        finally:
            self._tasks.forget_dying()
            self.decoder.finish()

    def run_update_hooks(self) -> None:
        hello = self._uplink.hello
        if self.holder is not None and (hello.predict or hello.takes_authority):
            avatar = None if self.avatar_id is None else self.store.get(self.avatar_id)
            hooks, world = self.holder.game._hooks["client_update"], self.holder.world
            answers = [self._guard.call(hook, world, avatar) for hook in hooks]
            self.holder.is_held_back = any(answer is False for answer in answers)
            if self.predictor is not None:
                self.predictor.is_held_back = self.holder.is_held_back

    def held_view(self, but: list[int]) -> View:
        """What the snapshots have said, with no prediction in it."""
        with contextlib.nullcontext() if self.predictor is None else self.predictor.lifted():
            return held_view(self.store, but)

    def _open_mail(self, mail: list[Any]) -> list[Event]:
        if type(mail[0]) is not int or not 1 <= mail[0] <= self._mail_received + 1:
            raise PeerFault(f"mail {mail[0]!r} is out of order")
        # After a resume, what was not acknowledged comes again, whether or not it had arrived.
        fresh = mail[2 + self._mail_received - mail[0] :]
        self._mail_received += len(fresh)
        try:
            return [event for item in fresh if (event := self._open(item)) is not None]
        except (KeyError, TypeError, ValueError) as error:
            raise PeerFault(str(error)) from None

    def _open(self, item: Any) -> Event | None:
        store = self.store
        match item:
            case ["event", str(name), fields] if name in store.schema.events:
                return store.schema.events[name]._from_plain(fields, store.find)
            case ["reply", int(number), value]:
                self.replies.answer(number, value, None)
            case ["error", int(number), str(code), str(text)]:
                self.replies.answer(number, None, CommandError(text, code=code))
            case ["avatar", int() | None as avatar_id]:
                self.avatar_id = avatar_id
            case ["broadcast", str(text)]:
                self.broadcasts.append(text)
            case ["notice", str(text)]:
                log.warning("The server says: %r", text)
            case ["terms", dict(tunables), int(seed)] if self._game is not None:
                self.terms.tunables = self._game._blueprint().tunables(**tunables)
                self.terms.seed = seed
                for world in self._worlds:
                    world._take_terms()
            case ["stage", str(stage), int(paused_ticks)] if stage in _STAGES:
                self.terms.stage, self.terms.paused_ticks = _STAGES[stage], paused_ticks
            case ["room", dict(room)]:
                self.room = RoomInfo._from_plain(room)
            case ["view", float()]:
                pass
            case list() if self.holder is not None and self.holder.open_mail(item):
                pass
            case [str(kind), *_] if kind not in _KNOWN_MAIL:
                pass  # from a newer server
            case _:
                raise PeerFault("the server sent mail that this client cannot read")
        return None
