"""The check that a kit's call was given an entity that it can work on."""

from typing import TypeVar

from gameplay.engine.session import Session
from replication.netobjects.entity import Entity
from replication.synctree.nodes import Node

N = TypeVar("N", bound=Node)


def required_node(entity: object, node_class: type[N], call: str) -> N:
    """The entity's node of this class, or a TypeError that says what `call` lacks."""
    if not isinstance(entity, Entity):
        way_out = "; give its `avatar`" if isinstance(entity, Session) else ""
        raise TypeError(f"{call} takes an entity, not {entity!r}{way_out}")
    if not entity.has_node(node_class):
        name = node_class.__name__
        raise TypeError(
            f"{call}: a {entity.type_name} has no {name} node; "
            f"add `{name.lower()} = {name}()` to its class"
        )
    return entity.node(node_class)
