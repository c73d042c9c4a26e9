"""The public names that a kit is written with: `from gameplay.engine import api as ow`.

A kit lies below the `overworld` package and cannot import it, so it finds the same names here.
"""

from gameplay.engine.assets import Assets
from gameplay.engine.errors import CommandError, LimitExceeded
from gameplay.engine.game import Game
from gameplay.engine.jobs import Job
from gameplay.engine.kit import Kit
from gameplay.engine.resources import SavedResource
from gameplay.engine.session import Session
from gameplay.engine.stages import Phase, Stage
from gameplay.engine.tasks.composites import Parallel, Repeat, Sequence
from gameplay.engine.tasks.node import Tasks
from gameplay.engine.tasks.sleep import Sleep
from gameplay.engine.tasks.stock import Flee, Follow, GoTo, Wait, Wander
from gameplay.engine.tasks.task import Task
from gameplay.engine.tunables import Tunables
from gameplay.engine.world import World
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

__all__ = [
    "Angle", "Assets",
    "Audience", "Bool", "Command", "CommandError", "Data", "DeclarationError", "Entity",
    "EntityGone", "Enum", "Event", "Flee", "Float", "Follow", "Game", "GoTo", "Input", "Int",
    "Item", "Job", "Kit", "LimitExceeded", "List", "Look", "Map", "Message", "Migration", "Node",
    "NotAuthority", "Pairs", "Parallel", "Phase", "Ref", "Repeat", "SavedResource", "Selection",
    "Sequence", "Session", "Sleep", "Stage", "Task", "Tasks", "Text", "Transform", "Tunables",
    "Visibility", "Wait", "Wander", "World",
]  # fmt: skip
