"""The road graph: lanes, the turns that join them, lights and routes."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gameplay.terrain.roads_bytes import as_stored, decode, encode
from gameplay.terrain.roads_lanes import lay_out
from gameplay.terrain.roads_links import AMBER_S, DTYPES, GREEN_S, NONE, Links, into_green_s
from gameplay.terrain.roads_plan import Road
from replication.jit import Array

__all__ = ["Road", "RoadGraph"]

_FEWEST_SEARCHES, _MOST_SEARCHES = 32, 256  # that are kept, as fit in these bytes
_SEARCH_BYTES, _BYTES_A_LINK = 12 << 20, 12
_ACROSS_THE_ROAD_M = 8.0
_USUAL_M_S = 12.0


class RoadGraph:
    """Lanes, and the turns between them; both are numbered links. It never changes."""

    def __init__(self, links: Links | None = None) -> None:
        self._links = links or Links(*(np.zeros(0, dtype) for dtype in DTYPES))
        self.lanes = int((self._links.table["source"] == NONE).sum())
        fitting = _SEARCH_BYTES // (_BYTES_A_LINK * len(self._links.table) + 1)
        kept = min(max(fitting, _FEWEST_SEARCHES), _MOST_SEARCHES)
        self._toward = functools.lru_cache(kept)(self._search)

    @classmethod
    def from_roads(cls, roads: Iterable[Road], *, lights: bool = True) -> "RoadGraph":
        """Roads join where they cross at one height, and where one ends on another."""
        roads = list(roads)
        return cls(as_stored(lay_out(roads, lights)) if roads else None)

    def to_bytes(self) -> bytes:
        """The same graph always gives the same bytes."""
        return encode(self._links)

    @classmethod
    def from_bytes(cls, data: bytes) -> "RoadGraph":
        """Raises TerrainError if these are not the bytes of a sound graph."""
        return cls(decode(data))

    def line(self, link: int) -> Array:
        """The points (x, y, z) of a link."""
        first, steps = self._links.table[["first", "steps"]][link]
        return self._links.points[first : first + steps + 1, :3].astype(float)

    def after(self, link: int) -> list[int]:
        """The turns out of a lane, or the one lane that a turn leads to."""
        first, count = self._links.table[["first_next", "nexts"]][link]
        return list(self._links.lists[first : first + count].tolist())

    def pose(self, link: Any, along_m: Any) -> Any:
        """x, y, z and heading at a distance along a link. It takes numbers or columns."""
        it = self._links.table[link]
        steps = np.clip(along_m / it["length_m"], 0, 1) * it["steps"]
        whole = np.minimum(steps.astype(int), it["steps"] - 1)
        start = self._links.points[it["first"] + whole, :3].T.astype(float)
        step = self._links.points[it["first"] + whole + 1, :3].T - start
        return (*(start + step * (steps - whole)), np.arctan2(step[1], step[0]))

    def nearest(self, x: Any, y: Any, heading: Any = None) -> tuple[Any, Any, Any]:
        """The nearest lane, how far along it, and how far away. It takes numbers or columns.

        Given a heading, it prefers a lane that runs that way. With no roads the lane is -1.
        """
        if not self.lanes:
            return np.full(np.shape(x), NONE)[()], np.zeros(np.shape(x))[()], np.add(x, np.inf)
        tree, lane, along_m, runs = self._index
        away_m, point = tree.query(np.stack([x, y], -1), 1 if heading is None else 24)
        if heading is not None:
            point = np.minimum(point, len(lane) - 1)
            against = 1 - np.cos(runs[point] - np.expand_dims(heading, -1))
            best = (away_m + _ACROSS_THE_ROAD_M * against).argmin(-1)[..., None]
            away_m, point = (np.take_along_axis(it, best, -1)[..., 0] for it in (away_m, point))
        return lane[point], along_m[point], away_m

    def lanes_by(self, at: Sequence[float]) -> dict[int, float]:
        """The lanes of the road that is nearest to a point, and how far along each it lies."""
        if not self.lanes:
            return {}
        tree, lane, along_m, _ = self._index
        away_m, points = tree.query(at[:2], 32)
        found: dict[int, float] = {}
        for point in points[away_m < away_m[0] + _ACROSS_THE_ROAD_M].tolist():
            found.setdefault(lane.item(point), along_m.item(point))
        return found

    def _time_to_s(
        self, lane: int, along_m: float, goals: Mapping[int, float]
    ) -> tuple[float, int]:
        """The time from a place on a lane to any of the places that `lanes_by` gave, and the turn
        to take next. That is -1 if none is needed, or if there is no way and the time is infinite.
        """
        if goals.get(lane, -math.inf) >= along_m:
            return (goals[lane] - along_m) / _USUAL_M_S, NONE
        times_s, _, reached = self._toward(tuple(sorted(goals)))
        turn = min(self.after(lane), key=times_s.item, default=NONE)
        if turn == NONE or times_s[turn] == math.inf:
            return math.inf, NONE
        ends_m = self._links.table["length_m"].item(lane) - along_m + goals[reached.item(turn)]
        return times_s.item(turn) + ends_m / _USUAL_M_S, turn

    def route(self, start: Sequence[float], end: Sequence[float]) -> Array:
        """Points (x, y, z) along the lanes from near one place to near another; none if no way."""
        goals = self.lanes_by(end)
        starts = self.lanes_by(start).items()
        ways = [(*self._time_to_s(*it, goals), *it) for it in starts]
        time_s, turn, lane, along_m = min(ways, default=(math.inf, NONE, NONE, 0))
        if time_s == math.inf:
            return np.zeros((0, 3))
        links = [lane] if turn == NONE else [lane, turn]
        while links[-1] not in goals:
            links.append(self._toward(tuple(sorted(goals)))[1].item(links[-1]))
        lines, table = [self.line(link) for link in links], self._links.table
        first, last = (
            round(at_m / table["length_m"][link] * table["steps"][link])
            for link, at_m in ((lane, along_m), (links[-1], goals[links[-1]]))
        )
        lines[-1] = lines[-1][: last + 1]
        return np.vstack([it[1 if n else first :] for n, it in enumerate(lines)])

    def cut_off(self) -> list[tuple[float, float]]:
        """A point on each road that cannot be driven both to and from the main network."""
        lanes = np.flatnonzero(~self.is_connected[: self.lanes])
        roads = self._links.table["road"]
        lanes = lanes[np.unique(roads[lanes], return_index=True)[1]]
        x, y, _, _ = self.pose(lanes, self._links.table["length_m"][lanes] / 2)
        return list(zip(x.tolist(), y.tolist(), strict=True))

    def light(self, link: Any, time_s: float) -> Any:
        """The light at the end of a lane: 0 for green or none, 1 for amber and 2 for red."""
        it = self._links.table[link]
        since_s = into_green_s(it["junction"], it["phase"], np.maximum(it["phases"], 1), time_s)
        return np.digitize(since_s, [GREEN_S, GREEN_S + AMBER_S]) * (it["phases"] > 0)

    @functools.cached_property
    def is_connected(self) -> Any:
        """For each link, whether it is part of the main network."""
        from scipy.sparse.csgraph import connected_components

        if not self.lanes:
            return np.zeros(0, bool)
        part = connected_components(self._backwards, connection="strong")[1]
        # A ring with no junction is two networks, one each way, and both are as good.
        sizes = np.bincount(part, self._links.table["length_m"])
        roads = self._links.table["road"]
        is_ring = np.isin(roads, roads[part == sizes.argmax()]) & (np.bincount(part)[part] > 1)
        return (part == sizes.argmax()) | is_ring

    def _search(self, goals: tuple[int, ...]) -> tuple[Array, Array, Array]:
        """For each link: the time from its start to a goal's, the next link, and which goal."""
        from scipy.sparse.csgraph import dijkstra

        found = dijkstra(self._backwards, indices=goals, min_only=True, return_predecessors=True)
        return found[0].astype(np.float32), found[1], found[2]

    @functools.cached_property
    def _backwards(self) -> Any:
        from scipy.sparse import csr_array

        table, points, lists, _ = self._links
        link, nth = _spread(table["nexts"])
        time_s = table["length_m"] / points[table["first"] + table["steps"] // 2, 3]
        following = lists[table["first_next"][link] + nth]
        return csr_array((time_s[link], (following, link.astype(np.int32))), (len(table),) * 2)

    @functools.cached_property
    def _index(self) -> tuple[Any, Array, Array, Array]:
        from scipy.spatial import KDTree

        table = self._links.table[: self.lanes]
        lane, nth = _spread(table["steps"] + 1)
        along_m = nth * (table["length_m"] / table["steps"])[lane]
        x, y, _, heading = self.pose(lane, along_m)
        return KDTree(np.c_[x, y], balanced_tree=False), lane, along_m, heading


def _spread(counts: Array) -> tuple[Array, Array]:
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
