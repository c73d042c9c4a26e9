"""A client with a mirror and no I/O of its own. Every kind of client is built on it."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from client_sdk.callbacks import Callbacks
from client_sdk.drawing.drawing import Pose
from client_sdk.errors import Disconnected
from client_sdk.fetching import Fetcher
from client_sdk.holding.holder import Holder
from client_sdk.listening import Listening
from client_sdk.mirror import Mirror, compile_mirror
from client_sdk.replica import Replica
from client_sdk.replies import Reply
from client_sdk.reporting import Reporting
from client_sdk.standing import Standing
from client_sdk.upstream import Upstream
from client_sdk.welcome import Welcome
from gameplay.engine.assets import index_in
from gameplay.engine.errors import CommandError
from gameplay.engine.game import Game
from gameplay.engine.guard import Guard
from gameplay.engine.rooms import RoomInfo
from netcore.closing import Closure, PeerFault
from netcore.messages import unpack
from replication.netobjects.audit import digest_difference
from replication.netobjects.entity import Entity
from replication.netobjects.scene import Among
from replication.synctree.records import Command

MAX_UNSENT_COMMANDS = 1024
_MOVED = "the player was moved before this could run"


class ClientCore(Listening, Standing):
    def __init__(
        self, uplink: Upstream, game: Game | None, now_s: Callable[[], float], *, raises: bool
    ) -> None:
        hello = uplink.hello
        if hello.takes_authority and game is None:
            raise ValueError(
                "a client runs the game's code for what it holds, so it needs the game"
            )
        if hello.predict and game is None:
            raise ValueError("a client predicts with the game's own systems, so it needs the game")
        counters: Counter[str] = Counter()
        guard = Guard(f"on the client {hello.name!r}", now_s, counters, raises=raises)
        super().__init__(guard, counters)
        self.name = hello.name
        self._game = game
        self._now_s = self._news_s = now_s  # the second is when what is being handled happened
        self._moving = Callbacks(guard)
        self._reporting = Reporting()
        self._moved_to: Welcome | None = None  # until that world's first snapshot
        self._has_moved = False  # from then until its mirror is whole
        self._uplink = uplink
        uplink.on_welcome, uplink.on_snapshot = self._on_welcome, self._on_snapshot
        uplink.on_audit, uplink.on_closed = self._on_audit, self._on_closed
        uplink.on_resumed, uplink.on_piece = self._on_resumed, self._on_piece
        self._fetcher = Fetcher(uplink, now_s)

    def _warm_up(self) -> None:
        """Compile before dialling, since a server does not wait for a silent client."""
        compile_mirror()
        hello = self._uplink.hello
        if self._game is not None and (hello.predict or hello.takes_authority):
            self._game._warm_up()

    def _joined(self) -> Replica:
        if self._replica is None:
            self._require_link()
            raise RuntimeError(f"the client {self.name!r} has not joined a world yet")
        return self._replica

    @property
    def world(self) -> Mirror:
        """The entities in scope. It is a new one after a move or a server's restart."""
        return self._joined().mirror

    @property
    def me(self) -> Any:
        """The session's avatar, or None if it has none."""
        avatar_id = self._replica.avatar_id if self._replica else None
        return None if avatar_id is None else self.world.get(avatar_id)

    @property
    def room(self) -> RoomInfo:
        """The world that it is in, as a list of rooms would show it."""
        return self._joined().room

    def on_move(self, function: Callable[[RoomInfo], object]) -> Any:
        """Call `function(room)` when it has been moved, once the new mirror is whole."""
        return self._moving.register(function, lambda *_: None)

    @property
    def corrections(self) -> int:
        """How many snapshots have shown that a prediction was wrong."""
        predictor = self._replica and self._replica.predictor
        return predictor.corrections if predictor else 0

    def set_input(self, **fields: object) -> None:
        """Change some of the input's fields. They are sent every tick until they change again."""
        self._joined()
        self._uplink.controls.set(fields)
        self._uplink.stir()

    def report(
        self,
        *,
        frame_ms: float | None = None,
        error: BaseException | str | None = None,
        device: str | None = None,
    ) -> None:
        """Tell the server's operator of a frame's time, an error, or the class of this device.

        It can be called every frame: a summary goes out every two seconds at most.
        """
        self._reporting.add(frame_ms, error, device)
        self._send_report()

    def _send_report(self) -> None:
        if self._uplink.is_up and (message := self._reporting.take_due(self._now_s())):
            self._uplink.send(message)

    def drawn(self, what: Entity | Among[Any]) -> Pose:
        """Where to draw an entity now or, as columns, each of a selection or of a type.

        Others are interpolated, a little in the past. What this client predicts is in the present.
        """
        replica = self._joined()
        if isinstance(what, Entity):
            replica.store.check_member(what)
            table, rows = what._table, np.array([what._find_row()])
        else:
            selection = replica.mirror._select(what)
            table, rows = selection._table, selection._row_array()
        table.layout.require_placed()
        drawing = replica.drawing
        poses = drawing.poses(table, rows, self._now_s())
        self._uplink.controls.note_frame(drawing.frame_tick, drawing.frame_s)
        return Pose(*(poses[0].tolist() if isinstance(what, Entity) else poses.T))

    def asset_index(self, offer: str) -> str:
        """The hash of the index of the assets that the server offers under this name."""
        self._joined()
        return index_in(self._fetcher, offer)

    def asset(self, asset_hash: str) -> bytes | None:
        """An asset, or None while it is being fetched. LookupError if the server lacks it."""
        self._joined()
        return self._fetcher.get(asset_hash)

    def request_authority(self, entity: Entity) -> None:
        """Ask to hold an ON_REQUEST entity. If the server agrees, `is_authority` turns true."""
        self._holder_for(entity).requests[entity.id] = None

    def release_authority(self, entity: Entity) -> None:
        """Give an entity back to the server, with all that has been written to it."""
        self._holder_for(entity).releases[entity.id] = None

    def _holder_for(self, entity: Entity) -> Holder:
        replica = self._joined()
        replica.store.check_member(entity)
        if replica.holder is None or not self._uplink.hello.takes_authority:
            raise RuntimeError(f"the client {self.name!r} did not join with takes_authority=True")
        return replica.holder

    def _send_command(self, command: Command | str, fields: Mapping[str, object] | None) -> Reply:
        self._require_link()
        if self._uplink.unsent_commands >= MAX_UNSENT_COMMANDS:
            raise CommandError(f"{MAX_UNSENT_COMMANDS} commands wait for a link", code="busy")
        replica = self._joined()
        store = replica.store
        message, reply = replica.replies.pack(store.schema, store, command, fields or {})
        if self._moved_to is None:
            self._uplink.send_command(message)
        else:
            replica.replies.fail_all(CommandError(_MOVED, code="moved"))
        return reply

    def _on_welcome(self, welcome: Welcome) -> None:
        self._fetcher.start_link(welcome.assets)
        before = self._replica
        if before is None or welcome.moves <= before.welcome.moves:
            self._begin_session(welcome)
            return
        # The old mirror stands until the first snapshot, so that no frame finds an empty one.
        self._moved_to = welcome
        if before.holder is not None:
            before.holder.give_up()
        self._uplink.on_tick = self._uplink.on_input = None
        match welcome.answers:
            case [before.welcome.moves, list(mail)]:
                before.replies.answer_late(mail)
        before.replies.fail_all(CommandError(_MOVED, code="moved"))

    def _begin_session(self, welcome: Welcome) -> None:
        uplink, self._has_moved = self._uplink, self._moved_to is welcome
        replica = Replica(welcome, self._game, uplink, self._guard, self._now_s, self._fetcher)
        if self._replica is not None:
            self._moved_to = welcome  # which keeps back what `on_leave` sends to the old world
            self._replica.replies.fail_all(Disconnected("the session ended before it answered"))
            for entity in self._everything() if self._leaving.listed else ():
                self._leaving.call(entity.type_name, entity)
        self._replica, self._moved_to = replica, None
        if replica.holder is not None and uplink.hello.takes_authority:
            uplink.on_tick, uplink.on_link_lost = replica.holder.step, replica.holder.give_up
        if (predictor := replica.predictor) is not None:
            uplink.on_input = lambda number, values: predictor.apply(number, values, self._news_s())

    def _on_piece(self, message: bytes) -> None:
        if self._fetcher.take(message, self._news_s()) and self._uplink.is_synced:
            self._joined().run_update_hooks()

    def _on_resumed(self, welcome: Welcome) -> None:
        self._fetcher.start_link(welcome.assets)
        if (predictor := self._joined().predictor) is not None:
            predictor.start_link(welcome.inputs_applied)

    def _on_snapshot(self, message: bytes) -> None:
        if self._moved_to is not None:
            self._begin_session(self._moved_to)
        replica = self._joined()
        answered = replica.replies.last_answered
        with replica.applying(message, self._news_s()) as (applied, events):
            if replica.replies.last_answered != answered:
                self._uplink.forget_commands(replica.replies.last_answered)
            self._announce(replica, applied, events)
        if self._reporting.has_news:
            self._send_report()
        if self._has_moved and self._uplink.is_synced:
            self._has_moved = False
            self._moving.call("", replica.room)

    def _on_audit(self, body: bytes) -> None:
        audit = unpack(body, "an audit")
        try:
            held = self._joined().held_view(audit["waiting"])
            difference = digest_difference(audit["digest"], held)
        except (LookupError, TypeError, ValueError) as error:
            raise PeerFault(f"an audit is malformed: {error!r}") from None
        self._counters["audits"] += 1
        self._counters["entities_checked"] += sum(len(lanes["ids"]) for lanes in held.values())
        self._counters["entities_waiting"] += len(audit["waiting"])
        if difference is not None:
            self._guard.warn("mismatches", "A mismatch", f"{difference}, at tick {self.tick}")

    def _on_closed(self, closure: Closure) -> None:
        if self._replica is not None:
            self._replica.replies.fail_all(Disconnected.of(closure))
