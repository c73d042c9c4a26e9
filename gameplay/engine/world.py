"""The world, as a game's code sees it."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import numpy as np

from gameplay.engine.assets import AssetSource, index_in
from gameplay.engine.kit import Kit
from gameplay.engine.resources import SavedResource
from gameplay.engine.session import Session
from gameplay.engine.world_room import WorldRoom
from gameplay.engine.world_time import check_instance
from replication.authority.roles import CONTROLLER_LANE
from replication.jit import Array
from replication.netobjects.entity import Entity, EntityGone
from replication.netobjects.scene import Place
from replication.netobjects.schema import STATE_TYPE
from replication.netobjects.selection import Selection
from replication.netobjects.structs import ALIVE
from replication.netobjects.visibility import Visibility
from replication.synctree.fields import DeclarationError
from replication.synctree.nodes import Node
from replication.synctree.records import Event, Message
from replication.synctree.table import Table

if TYPE_CHECKING:
    import typing_extensions

    from gameplay.engine.engine import Engine

    # The default is what a type given by its name stands for.
    E = typing_extensions.TypeVar("E", bound=Entity, default=Any)
else:
    E = TypeVar("E", bound=Entity)
K = TypeVar("K", bound=Kit)
R = TypeVar("R")


class World(WorldRoom):
    """One running instance of a game.

    `rng` is its seeded numpy generator, and `tunables` has the values that it runs with.
    """

    def __init__(self, engine: "Engine", name: str, seed: int, tunables: Any) -> None:
        super().__init__(engine.store)
        self.name = name
        self.seed = seed
        self.rng = np.random.default_rng(seed)
        self.tunables = tunables
        self._engine = engine
        self._game = engine.game
        self._resources: dict[type, Any] = {}
        self._shared_resources = self._resources
        self._assets: AssetSource = engine.game._offers

    @property
    def is_server(self) -> bool:
        """False in a predicted or portable system while it runs on a client."""
        return not self._store.is_mirror

    @property
    def is_lead(self) -> bool:
        """Whether this is the one server that writes `state`: of a split world, one shard."""
        return self.is_server and self._engine.abroad.is_lead

    def resource(self, cls: type[R], *, shared: bool = False) -> R:
        """This world's one instance of `cls`, made on first use. It is never replicated.

        On a client, predicted systems have instances of their own, unless it is `shared`.
        """
        resources = self._shared_resources if shared else self._resources
        if cls not in resources:
            is_saved = self.is_server and issubclass(cls, SavedResource)
            if is_saved and cls not in self._game._resources.values():
                raise DeclarationError(
                    f"the resource {cls.__name__} is not declared; add it to Game(resources=[...])"
                )
            resources[cls] = cls()
        return cast(R, resources[cls])

    def asset_index(self, offer: str) -> str:
        """The hash of the index of the assets that the server offers under this name."""
        return index_in(self._assets, offer)

    def asset(self, asset_hash: str) -> bytes | None:
        """An asset. A client starts to fetch one that it lacks, and gives None until it is here.

        It raises LookupError for one that the server does not have.
        """
        return self._assets.get(asset_hash)

    @property
    def viewpoints(self) -> Array:
        """A row (x, y, view_m) for each player and spectator, as of the last snapshot."""
        seats = self._engine.seats.records
        rows: Array = np.array([seats["x"], seats["y"], seats["view_m"]]).T[seats["has_viewpoint"]]
        return rows

    def kit(self, cls: type[K]) -> K | None:
        """The game's kit of this class, or None if it uses none."""
        return self._game.kit(cls)

    def owned(self, entity_type: type[E] | str) -> Selection[E]:
        """The entities of a type that this instance may write.

        In a predicted system, that is those whose controller has an input to apply.
        """
        return self._owned(self._store.table_of(entity_type))

    def _owned(self, table: Table) -> Selection[Any]:
        store = self._store
        if (has_input := self._engine.seats_in_pass) is None:
            return Selection(store, table, store.living_rows(table, table.owned))
        if len(rows := table.cells[CONTROLLER_LANE, : table.owned].nonzero()[0]):
            rows = rows[has_input.take(store.seat_of[table.slots[rows]])]
            if store.dying:
                rows = rows[store.state_of[table.slots[rows]] == ALIVE]
        return Selection(store, table, slice(0, table.owned) if len(rows) == table.owned else rows)

    def having(self, *nodes: type[Node], clones: bool = False) -> list[Selection[Any]]:
        """For each type with all these nodes, what `owned` gives, or `all` with `clones=True`."""
        for node in nodes:
            if not (isinstance(node, type) and issubclass(node, Node)):
                raise TypeError(f"having takes subclasses of ow.Node, not {node!r}")
        return list(map(self._all if clones else self._owned, self._store.tables_with(nodes)))

    @contextlib.contextmanager
    def rewind(self, session: Session) -> Iterator[Self]:
        """Inside `with world.rewind(session):`, others stand where that player saw them when they
        gave their current input, at most the game's `rewind_s` ago.

        `all` and the queries leave out what they could not see. Any node but `transform` may be
        written.
        """
        self._engine.roster.check_member(session, "rewind")
        with self._engine.history.rewind(session, self.tick):
            yield self

    def _in_sight(self, selection: Selection[E]) -> Selection[E]:
        seen = None if self._store.is_mirror else self._engine.history.seen
        if seen is None or not selection._table.layout.is_placed:
            return selection
        return selection[seen.take(selection._slots(), mode="clip")]

    def spawn(
        self,
        entity_type: type[E] | str,
        /,
        *,
        at: Place | None = None,
        controller: Session | None = None,
        visibility: Visibility | None = None,
        **nodes: Mapping[str, object],
    ) -> E:
        """Make one entity. Other keywords fill its nodes, as in `prize={"value": 5}`."""
        table = self._store.table_of(entity_type)
        return cast(E, self._awake.spawner.one(table, at, controller, visibility, nodes))

    def spawn_many(
        self,
        entity_type: type[E] | str,
        /,
        count: int | None = None,
        *,
        at: Any = None,
        controller: Session | None = None,
        visibility: Visibility | None = None,
        **nodes: Mapping[str, object],
    ) -> Selection[E]:
        """Make `count` entities, or one for each row of `at`. A field takes a value or a column."""
        table = self._store.table_of(entity_type)
        return self._awake.spawner.many(table, count, at, controller, visibility, nodes)

    def despawn(self, what: Entity | Selection[Any]) -> None:
        """End an entity, or a whole selection. It can still be read until the end of the tick."""
        store = self._awake.store
        if isinstance(what, (Entity, Selection)) and what._table.layout.name == STATE_TYPE:
            raise ValueError("this holds world.state, which lasts as long as the world")
        if isinstance(what, Selection):
            slots = self._member(what)._slots()
            slots = np.unique(slots) if len(slots) > 1 else slots
            store.kill(what._table, slots[store.state_of[slots] == ALIVE].tolist())
        else:
            store.check_member(what)
            if what.alive:
                store.kill(what._table, [what._slot])

    def store(self, entity: Entity) -> dict[str, Any]:
        """Despawn an entity, and return it as plain data for `restore`."""
        self._store.check_member(entity)
        if not entity.alive:
            raise EntityGone(f"{entity.type_name} {entity.id} is despawned. Check .alive first.")
        self._store.refuse_if_foreign(entity)
        if self._engine.history.seen is not None:
            raise RuntimeError("this would store a past pose; call it after the rewind's block")
        self._engine.tasks.flush()
        self._engine.shadows.mend(entity._table)
        record = self._engine.spawner.record_of(entity)
        self._engine.lender.forwarding.add_to_record(entity, record)
        self.despawn(entity)
        self._engine.tasks.forget(entity.id)
        return record

    def restore(self, record: Mapping[str, Any]) -> Any:
        """Bring a stored entity back under its id, so that handles and Refs find it again."""
        self._engine.lender.forget_the_dying()  # a loan must not pass to the new row
        messages = self._engine.lender.forwarding.messages_in(record)
        entity = self._awake.spawner.restore(record)
        self._engine.dispatch.put_back(entity, messages)
        self._engine.shadows.note_returned(entity.id)
        return entity

    def emit(
        self,
        event: Event,
        *,
        to: Session | Iterable[Session] | None = None,
        near: Place | None = None,
    ) -> None:
        """Send an event to everyone, `to` some sessions, or to those who see what it is `near`."""
        check_instance(event, Event, "emit")
        if self._store.schema.events.get(event.type_name) is not type(event):
            raise DeclarationError(
                f"the event {event.type_name} is not declared; add it to Game(events=[...])"
            )
        dispatch = self._engine.dispatch
        if is_handled := dispatch.is_heard(event):
            dispatch.require_room()
        self._awake.post.emit(event, to, near)
        if is_handled:
            dispatch.add(event)

    def send(self, entity: Entity, message: Message) -> None:
        """Deliver a message to an entity's authority, once the running function returns."""
        self._store.check_member(entity)
        check_instance(message, Message, "send")
        self._engine.dispatch.require_listener(message, "on_message")
        self._awake.dispatch.add(message, entity)

    def hand_over(self, entity: Entity, to: Session | None) -> None:
        """Offer an entity, with all that is attached to it, to a session. None takes it back at the
        end of this tick. A PINNED entity goes to that session again whenever it can.
        """
        self._store.check_member(entity)
        self._store.refuse_if_foreign(entity)
        self._awake.lender.hand_over(entity, to and self._engine.roster.check_member(to, "to"))

    def attach(self, entity: Entity, to: Entity) -> None:
        """Make `entity` change hands together with `to`, by the policy of that one's type."""
        for member in (entity, to):
            self._store.check_member(member)
            if not member.alive:
                raise EntityGone(f"{member!r} cannot be attached. Check .alive first.")
        self._store.refuse_if_foreign(entity)
        self._engine.lender.attach(entity, to)

    def detach(self, entity: Entity) -> None:
        """Undo `attach`."""
        self._store.check_member(entity)
        self._store.refuse_if_foreign(entity)
        self._engine.lender.attach(entity, None)

    def attached(self, entity: Entity) -> list[Any]:
        """The others that change hands together with this entity."""
        self._store.check_member(entity)
        attachments = self._engine.lender.attachments
        group = attachments.group_of(attachments.root_of(entity))
        return [member for member in group if member != entity and member.alive]

    def __repr__(self) -> str:
        return f"<World {self.name!r} of {self._engine.game.name}, tick {self.tick}>"
