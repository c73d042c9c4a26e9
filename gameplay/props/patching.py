"""Writing down which dummies have gone or moved, in the entities that tell clients."""

from typing import Any

from gameplay.engine import api as ow
from gameplay.props.entities import MAX_MOVED, PATCH_M, MovedProp, PropPatch, tile_at
from gameplay.props.scenery import Scenery


def _square_at(x: float, y: float) -> tuple[int, int]:
    return int(x // PATCH_M), int(y // PATCH_M)


class Patches:
    def __init__(self, world: ow.World, scenery: Scenery) -> None:
        self._world, self._scenery = world, scenery
        self._by_square: dict[tuple[int, int], Any] = {
            _square_at(it.transform.x, it.transform.y): it for it in world.all(PropPatch)
        }

    def _at(self, x: float, y: float) -> Any:
        if (square := _square_at(x, y)) not in self._by_square:
            corner = [side * PATCH_M for side in square]
            centre = [
                (start + min(start + PATCH_M, end)) / 2
                for start, end in zip(corner, self._world.size_m, strict=True)
            ]
            self._by_square[square] = self._world.spawn(PropPatch, at=centre)
        return self._by_square[square]

    def _edited(self, entity: Any) -> None:
        x, y, patch = entity.transform.x, entity.transform.y, entity.patch
        patch.edits += 1
        if is_empty := not (patch.gone or patch.moved):
            self._world.despawn(self._by_square.pop(_square_at(x, y)))
        self._scenery._note_patch(tile_at(x, y), entity.id, None if is_empty else entity)

    def lift(self, number: int, x: float, y: float) -> None:
        """Take away the dummy that rests here, whether it was baked here or moved here."""
        entity = self._at(x, y)
        moved = entity.patch.moved
        place = next((n for n, item in enumerate(moved) if item.number == number), None)
        if place is None:
            entity.patch.gone.append(number)
        else:
            del moved[place]
        self._edited(entity)

    def has_room(self, x: float, y: float) -> bool:
        entity = self._by_square.get(_square_at(x, y))
        return entity is None or len(entity.patch.moved) < MAX_MOVED

    def lay(self, item: MovedProp) -> None:
        entity = self._at(item.x, item.y)
        entity.patch.moved.append(item)
        self._edited(entity)

    def forget(self, is_stale: Any) -> None:
        """Undo all that happened to the props whose numbers `is_stale` picks."""
        for entity in list(self._by_square.values()):
            patch = entity.patch
            patch.gone = [number for number in patch.gone if not is_stale(number)]
            patch.moved = [item for item in patch.moved if not is_stale(item.number)]
            self._edited(entity)
