"""Which entities are attached to which, so that they migrate as one."""

from replication.netobjects.entity import Entity

MAX_GROUP = 64


class Attachments:
    def __init__(self) -> None:
        self._parents: dict[int, Entity] = {}
        self._children: dict[int, dict[int, Entity]] = {}

    def __bool__(self) -> bool:
        return bool(self._parents)

    def parent_of(self, entity: Entity) -> Entity | None:
        return self._parents.get(entity.id)

    def root_of(self, entity: Entity) -> Entity:
        while (parent := self._parents.get(entity.id)) is not None:
            entity = parent
        return entity

    def group_of(self, root: Entity) -> list[Entity]:
        group = [root]
        for member in group:
            group += self._children.get(member.id, {}).values()
        return group

    def attach(self, child: Entity, parent: Entity) -> None:
        moving = self.group_of(child)
        if parent in moving:
            raise ValueError(f"attaching {child!r} to {parent!r} would make a circle")
        if len({*moving, *self.group_of(self.root_of(parent))}) > MAX_GROUP:
            raise ValueError(f"at most {MAX_GROUP} entities can be attached to each other")
        self.detach(child.id)
        self._parents[child.id] = parent
        self._children.setdefault(parent.id, {})[child.id] = child

    def detach(self, child_id: int) -> None:
        if (parent := self._parents.pop(child_id, None)) is not None:
            del self._children[parent.id][child_id]
            if not self._children[parent.id]:
                del self._children[parent.id]

    def forget(self, entity_id: int) -> None:
        self.detach(entity_id)
        for child_id in list(self._children.get(entity_id, ())):
            self.detach(child_id)
