"""The half of a game that says which function handles what."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from gameplay.engine.assets import Offers
from gameplay.engine.declaring import F, handler, subclass, taking
from gameplay.engine.systems import name_of
from replication.netobjects.entity import Entity
from replication.synctree.fields import DeclarationError
from replication.synctree.nodes import Node
from replication.synctree.records import Command, Event, Message

Handler = Callable[..., Any]


class Hooks:
    def __init__(self) -> None:
        self._hooks: dict[str, list[Handler]] = defaultdict(list)
        self._validators: dict[type[Entity], list[Handler]] = {}
        self._server_messages: set[type[Message]] = set()  # with a handler that is not portable
        self._commands: dict[type[Command], Handler] = {}
        self._listeners: dict[type[Event | Message], list[Handler]] = {}
        self._spectators_commands: set[type[Command]] = set()
        self._panels: list[tuple[str, Handler]] = []
        self._save_migrations: dict[str, Handler] = {}
        self._offers = Offers()
        self._task_pacers: dict[type[Node], Handler] = {}
        self._task_movers: dict[type[Node], Handler] = {}

    def _forget_blueprint(self) -> None:
        raise NotImplementedError

    def on_start(self, function: F) -> F:
        """Call `function(world)` before a world's first tick."""
        return self._hook("start", function, "world")

    def on_load(self, function: F) -> F:
        """Call `function(world)` in place of `on_start` when a world starts from a save."""
        return self._hook("load", function, "world")

    def save_migration(self, name: str) -> Callable[[F], F]:
        """Call `function(old)`, with an `ow.OldSave`, on whatever was saved before the game had a
        migration of this name. Migrations run in the order of their declaration.
        """
        if not isinstance(name, str) or not name:
            raise DeclarationError('a migration has a name, as in @game.save_migration("gold")')

        def register(function: F) -> F:
            if name in self._save_migrations:
                raise DeclarationError(f"there is a migration named {name!r} already")
            self._save_migrations[name] = handler(function, "old")
            return function

        return register

    def on_login(self, function: F) -> F:
        """Call `function(login)`, with an `ow.Login`, before a client joins or lists rooms.

        It runs beside the tick: on the event loop if it is async, and otherwise on a thread. It
        keeps the client out by raising `ow.JoinRefused`.
        """
        self._hooks["login"].append(taking(function, "login"))
        return function

    def on_admit(self, function: F) -> F:
        """Call `function(world, request)` before anyone is let in, or sent anything of the world.

        It keeps them out by raising `ow.JoinRefused`.
        """
        return self._hook("admit", function, "world", "request")

    def on_spectate(self, function: F) -> F:
        """Call `function(world, session)` when a spectator joins. No player's hook runs for one."""
        return self._hook("spectate", function, "world", "session")

    def on_join(self, function: F) -> F:
        """Call `function(world, session)` when a player joins."""
        return self._hook("join", function, "world", "session")

    def on_suspend(self, function: F) -> F:
        """Call `function(world, session)` when a player's link is lost. They may yet resume."""
        return self._hook("suspend", function, "world", "session")

    def on_resume(self, function: F) -> F:
        """Call `function(world, session)` when a suspended player is back."""
        return self._hook("resume", function, "world", "session")

    def on_leave(self, function: F) -> F:
        """Call `function(world, session)` when a player leaves, before their avatar goes."""
        return self._hook("leave", function, "world", "session")

    def on_stop(self, function: F) -> F:
        """Call `function(world)` after a world's last tick, when everyone has left."""
        return self._hook("stop", function, "world")

    def on_tune(self, function: F) -> F:
        """Call `function(world, old)` once tunables have changed, with their old values by name."""
        return self._hook("tune", function, "world", "old")

    def on_client_update(self, function: F) -> F:
        """Call `function(world, avatar)` on each client that predicts or takes authority, after
        each snapshot and each asset that arrives. The avatar may be None.

        While it gives False, that client predicts nothing and accepts no entity.
        """
        return self._hook("client_update", function, "world", "avatar")

    def assets(self, offer: str) -> Callable[[F], F]:
        """Let clients fetch the `ow.Assets` that `function()` gives. Only a server calls it, once,
        before its first world starts.
        """
        if not isinstance(offer, str) or not offer:
            raise DeclarationError('an offer has a name, as in @game.assets("music")')

        def register(function: F) -> F:
            if offer in self._offers.makers:
                raise DeclarationError(f"there are assets named {offer!r} already")
            self._offers.makers[offer] = handler(function)
            return function

        return register

    def inspector_panel(self, title: str) -> Callable[[F], F]:
        """Show `function(world, entity)`, a dict that may nest, for the entity that is chosen in
        the inspector. None shows no panel. It must change nothing.
        """
        if not isinstance(title, str) or not title:
            raise DeclarationError('a panel has a title, as in @game.inspector_panel("Needs")')

        def register(function: F) -> F:
            self._panels.append((title, handler(function, "world", "entity")))
            return function

        return register

    def on_command(self, command: type[Command], *, spectators: bool = False) -> Callable[[F], F]:
        """Handle a command with `function(world, session, command)`. Its result is the reply.

        Spectators may send it only with `spectators=True`.
        """
        subclass(command, Command, "on_command")

        def register(function: F) -> F:
            if command in self._commands:
                taken = name_of(self._commands[command])
                raise DeclarationError(f"{command.__name__} has a handler already: {taken}")
            self._commands[command] = handler(function, "world", "session", "command")
            if spectators:
                self._spectators_commands.add(command)
            self._forget_blueprint()
            return function

        return register

    def on_event(self, event: type[Event]) -> Callable[[F], F]:
        """Call `function(world, event)` on the server when the event is emitted or timed."""
        return self._listen(subclass(event, Event, "on_event"), "world", "event")

    def on_message(self, message: type[Message], *, portable: bool = False) -> Callable[[F], F]:
        """Call `function(world, entity, message)` on an entity's authority when it gets there.

        A portable handler runs on a client that holds the entity. Any other recalls it first.
        """
        subclass(message, Message, "on_message")
        if not portable:
            self._server_messages.add(message)
        return self._listen(message, "world", "entity", "message")

    def on_authority_request(self, function: F) -> F:
        """Let a client have what it asks for only if `function(world, session, entity)` is True."""
        return self._hook("authority_request", function, "world", "session", "entity")

    def validator(self, entity_type: type[Entity]) -> Callable[[F], F]:
        """Accept a client's write only if `function(world, entity, changes)` is True.

        `entity` still has its old values, and `changes` has the new ones by path, as in
        `{"vitals.health": 90}`.
        """
        subclass(entity_type, Entity, "validator")

        def register(function: F) -> F:
            checked = handler(function, "world", "entity", "changes")
            self._validators.setdefault(entity_type, []).append(checked)
            return function

        return register

    def task_pacer(self, node: type[Node]) -> Callable[[F], F]:
        """Pace the tasks of the types with this node. `function(world, selection)` gives three
        columns: who is active, whose timers may wake now, and for how many ticks each moves now.
        """
        return self._delegate(self._task_pacers, "task_pacer", node, "world", "selection")

    def task_mover(self, node: type[Node]) -> Callable[[F], F]:
        """Carry out the moves of the types with this node by `function(world, selection, moves)`,
        in place of straight lines.
        """
        return self._delegate(self._task_movers, "task_mover", node, "world", "selection", "moves")

    def metric(self, function: F) -> F:
        """Report `function(world)`, a number, under its name at the end of a simulated run."""
        return self._hook("metric", function, "world")

    def invariant(self, function: F) -> F:
        """Fail a simulated run unless `function(world)` is true at its end, with every entity
        back on the server and every message delivered.
        """
        return self._hook("invariant", function, "world")

    def _is_portable(self, record: type[Event | Message]) -> bool:
        is_handled = issubclass(record, Message) and record in self._listeners
        return is_handled and record not in self._server_messages

    def _hook(self, name: str, function: F, *parameters: str) -> F:
        self._hooks[name].append(handler(function, *parameters))
        return function

    def _delegate(
        self, hooks: dict[type[Node], Handler], name: str, node: type[Node], *parameters: str
    ) -> Callable[[F], F]:
        subclass(node, Node, name)

        def register(function: F) -> F:
            if node in hooks:
                taken = name_of(hooks[node])
                raise DeclarationError(f"{node.__name__} has a {name} already: {taken}")
            hooks[node] = handler(function, *parameters)
            return function

        return register

    def _listen(self, record: type[Event | Message], *parameters: str) -> Callable[[F], F]:
        def register(function: F) -> F:
            self._listeners.setdefault(record, []).append(handler(function, *parameters))
            return function

        return register
