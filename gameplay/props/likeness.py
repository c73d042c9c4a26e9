"""What a prop's entity is made from, and how to tell whether it has changed since."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gameplay.damage.health import MAX_POINTS
from gameplay.engine import api as ow
from gameplay.props.dummies import Dummy
from gameplay.props.entities import Prop
from gameplay.props.kinds import PropKind
from gameplay.terrain.kit import Terrain
from netcore.messages import pack
from replication.jit import Array

Fill = Callable[[PropKind], Mapping[str, Mapping[str, Any]]]

_NEVER_KEPT = ("transform", "fixture", "presence.attention")


class Likeness:
    def __init__(
        self,
        entity: type[Prop],
        kinds: Mapping[str, PropKind],
        fill: Fill | None,
        forget: Iterable[str],
    ) -> None:
        self.entity = entity
        self._forgotten = tuple(f"{path}." for path in (*_NEVER_KEPT, *forget))
        self._values = {name: _values_of(kind, fill) for name, kind in kinds.items()}
        if len({frozenset(values) for values in self._values.values()}) > 1:
            raise ow.DeclarationError("fill must give the same fields for every kind of prop")

    def _is_kept(self, path: str) -> bool:
        return not f"{path}.".startswith(self._forgotten)

    def spawn(self, world: ow.World, dummies: Sequence[Dummy]) -> ow.Selection[Any]:
        """Entities as their kinds make them."""
        number, kinds, x, y, z, heading = zip(*dummies, strict=True)
        at = np.column_stack([x, y, z])
        if (is_baked := np.isnan(at[:, 2])).any():
            at[is_baked, 2] = Terrain.of(world).height(at[is_baked, 0], at[is_baked, 1])
        nodes: dict[str, Any] = {
            "transform": {"heading": heading},
            "fixture": {"number": number, "home_x": x, "home_y": y, "home_heading": heading},
        }
        for node, field in self._values[kinds[0]]:
            nodes.setdefault(node, {})[field] = [self._values[kind][node, field] for kind in kinds]
        return world.spawn_many(self.entity, at=at, **nodes)

    def digests(self, selection: ow.Selection[Any]) -> list[int]:
        """A hash of each one's kept fields. Reading them by name would cost more than all the rest
        of a conversion, so this reads the table.
        """
        table, rows = selection._table, selection._row_array()
        lanes = [lane for lane in table.layout.game_lanes if self._is_kept(lane.path)]
        lines = np.array([lane.index for lane in lanes], np.int64)
        cells: Array = table.cells[np.ix_(lines, rows)].view(np.uint64)
        for line, lane in enumerate(lanes):
            if lane.field.is_variable:
                values = table.objects[lane.index][rows]
                cells[line] = [zlib.crc32(pack(lane.field.to_plain(it))) for it in values]
        cells += np.arange(len(lanes), dtype=np.uint64)[:, None] << np.uint64(40)
        for _ in range(2):
            cells = (cells ^ cells >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        digests: list[int] = (cells.sum(axis=0) >> np.uint64(1)).tolist()
        return digests

    def bring_back(self, world: ow.World, prop: Any, kept: Mapping[str, Any]) -> None:
        """Give a new entity the id and the kept fields of a record of its earlier self."""
        new = world.store(prop)
        fields = new["fields"] | {
            path: value
            for path, value in kept["fields"].items()
            if path in new["fields"] and self._is_kept(path)
        }
        try:
            world.restore({**new, **kept, "type": new["type"], "fields": fields})
        except (TypeError, ValueError):  # the game has changed, and a value no longer fits
            world.restore(new)
            raise


def _values_of(kind: PropKind, fill: Fill | None) -> dict[tuple[str, str], Any]:
    points = kind.health or MAX_POINTS
    own: Mapping[str, Mapping[str, Any]] = {
        "fixture": {"kind": kind.kind, "radius_m": kind.radius_m},
        "health": {"points": points, "full": points},
    }
    return {
        (node, field): value
        for nodes in (own, fill(kind) if fill else {})
        for node, fields in nodes.items()
        for field, value in fields.items()
    }
