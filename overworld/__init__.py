"""Overworld: an authoritative multiplayer networking framework.

The names in `__all__` are the whole public API. They load on first use, which keeps numba out of
`overworld --help`.
"""

import importlib
from typing import TYPE_CHECKING

from overworld.namesakes import refuse_namesakes as _refuse_namesakes

if TYPE_CHECKING:
    from client_sdk.client import Client
    from client_sdk.connecting import connect, connect_sync
    from client_sdk.drawing.drawing import Pose
    from client_sdk.errors import Disconnected
    from client_sdk.listing import list_rooms
    from client_sdk.mirror import Mirror
    from client_sdk.reconnect import Reconnect
    from client_sdk.replies import Reply
    from client_sdk.sync_client import SyncClient
    from gameplay.datafiles import DataError
    from gameplay.engine.assets import Assets
    from gameplay.engine.errors import (
        CommandError,
        JoinRefused,
        LimitExceeded,
        ReplayError,
        SaveError,
    )
    from gameplay.engine.game import Game
    from gameplay.engine.jobs import Job
    from gameplay.engine.kit import Kit
    from gameplay.engine.login import Login
    from gameplay.engine.profiles import Profile
    from gameplay.engine.resources import SavedResource
    from gameplay.engine.rooms import JoinRequest, Options, RoomInfo, Rooms
    from gameplay.engine.saving.migrating import OldSave
    from gameplay.engine.session import Session
    from gameplay.engine.stages import Phase, Stage
    from gameplay.engine.tasks.composites import Parallel, Repeat, Sequence
    from gameplay.engine.tasks.node import Tasks
    from gameplay.engine.tasks.sleep import Sleep
    from gameplay.engine.tasks.stock import Flee, Follow, GoTo, Wait, Wander
    from gameplay.engine.tasks.task import Task
    from gameplay.engine.tunables import Tunables
    from gameplay.engine.world import World
    from netcore.faults import Link
    from netcore.limits import Limits
    from overworld.access.bans import Ban
    from overworld.access.policy import Access, CheatGuard
    from overworld.agents.entry import parallel_env
    from overworld.replays.replay import Replay, open_replay
    from overworld.saving.store import SaveStore
    from overworld.server.assembling import serve
    from overworld.server.server import Server
    from overworld.simulation import SimulatedClient, Simulation
    from replication.authority.migration import Migration
    from replication.authority.roles import NotAuthority
    from replication.netobjects.entity import Entity, EntityGone
    from replication.netobjects.look import Look
    from replication.netobjects.pairs import Pairs
    from replication.netobjects.selection import Selection
    from replication.netobjects.visibility import Visibility
    from replication.synctree.containers import Item, List, Map
    from replication.synctree.fields import (
        Angle,
        Bool,
        Data,
        DeclarationError,
        Enum,
        Float,
        Int,
        Ref,
        Text,
    )
    from replication.synctree.nodes import Audience, Node, Transform
    from replication.synctree.records import Command, Event, Input, Message

_refuse_namesakes()

__all__ = [
    "Access", "Angle", "Assets",
    "Audience", "Ban", "Bool", "CheatGuard", "Client", "Command", "CommandError",
    "Data", "DataError", "DeclarationError", "Disconnected", "Entity", "EntityGone", "Enum",
    "Event", "Flee", "Float", "Follow", "Game", "GoTo", "Input", "Int", "Item", "Job",
    "JoinRefused", "JoinRequest", "Kit", "LimitExceeded", "Limits", "Link", "List", "Login", "Look",
    "Map", "Message", "Migration", "Mirror", "Node", "NotAuthority", "OldSave", "Options", "Pairs",
    "Parallel", "Phase", "Pose", "Profile", "Reconnect", "Ref", "Repeat", "Replay", "ReplayError",
    "Reply", "RoomInfo", "Rooms", "SaveError", "SaveStore", "SavedResource", "Selection",
    "Sequence", "Server", "Session", "SimulatedClient", "Simulation", "Sleep", "Stage",
    "SyncClient", "Task", "Tasks", "Text", "Transform", "Tunables", "Visibility", "Wait", "Wander",
    "World", "connect", "connect_sync", "list_rooms", "open_replay", "parallel_env", "serve",
]  # fmt: skip

_HOMES = {
    "client_sdk.client": "Client",
    "client_sdk.connecting": "connect connect_sync",
    "client_sdk.drawing.drawing": "Pose",
    "client_sdk.errors": "Disconnected",
    "client_sdk.listing": "list_rooms",
    "client_sdk.mirror": "Mirror",
    "client_sdk.reconnect": "Reconnect",
    "client_sdk.replies": "Reply",
    "client_sdk.sync_client": "SyncClient",
    "gameplay.datafiles": "DataError",
    "gameplay.engine.assets": "Assets",
    "gameplay.engine.errors": "CommandError JoinRefused LimitExceeded SaveError ReplayError",
    "gameplay.engine.game": "Game",
    "gameplay.engine.jobs": "Job",
    "gameplay.engine.kit": "Kit",
    "gameplay.engine.login": "Login",
    "gameplay.engine.profiles": "Profile",
    "gameplay.engine.resources": "SavedResource",
    "gameplay.engine.saving.migrating": "OldSave",
    "gameplay.engine.rooms": "JoinRequest Options RoomInfo Rooms",
    "gameplay.engine.session": "Session",
    "gameplay.engine.stages": "Phase Stage",
    "gameplay.engine.tasks.composites": "Parallel Repeat Sequence",
    "gameplay.engine.tasks.node": "Tasks",
    "gameplay.engine.tasks.sleep": "Sleep",
    "gameplay.engine.tasks.stock": "Flee Follow GoTo Wait Wander",
    "gameplay.engine.tasks.task": "Task",
    "gameplay.engine.tunables": "Tunables",
    "gameplay.engine.world": "World",
    "netcore.faults": "Link",
    "netcore.limits": "Limits",
    "overworld.access.bans": "Ban",
    "overworld.access.policy": "Access CheatGuard",
    "overworld.agents.entry": "parallel_env",
    "overworld.saving.store": "SaveStore",
    "overworld.replays.replay": "Replay open_replay",
    "overworld.server.assembling": "serve",
    "overworld.server.server": "Server",
    "overworld.simulation": "SimulatedClient Simulation",
    "replication.authority.migration": "Migration",
    "replication.authority.roles": "NotAuthority",
    "replication.netobjects.entity": "Entity EntityGone",
    "replication.netobjects.look": "Look",
    "replication.netobjects.pairs": "Pairs",
    "replication.netobjects.selection": "Selection",
    "replication.netobjects.visibility": "Visibility",
    "replication.synctree.containers": "Item List Map",
    "replication.synctree.fields": "Angle Bool Data DeclarationError Enum Float Int Ref Text",
    "replication.synctree.nodes": "Audience Node Transform",
    "replication.synctree.records": "Command Event Input Message",
}

if not TYPE_CHECKING:  # hidden, so that a type checker still reports a misspelt name

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names.split():
                globals()[name] = value = getattr(importlib.import_module(module), name)
                return value
        from replication.naming import unknown

        raise AttributeError(unknown("overworld", "name", name, __all__))

    def __dir__():
        return __all__
