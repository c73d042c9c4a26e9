"""What a scanner is given. Each column is read only if some scanner asks for it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gameplay.damage.health import Health
from gameplay.engine import api as ow
from gameplay.engine.sheets import Sheet
from gameplay.population.kit import Population
from gameplay.reactions.percepts import Senses
from gameplay.reactions.scan_kernels import find_near
from gameplay.senses.disturbances import Disturbance
from gameplay.senses.sight import EYES_M, can_see
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain
from replication.jit import Array

_SHEET = Sheet(
    (ow.Transform, "x y"),
    (Senses, "hearing"),
    (ow.Transform, "z heading"),
    (Senses, "sight_m field_of_view"),
)
_DEAD = Sheet((Health, "is_dead"))

CHEST_M = 1.2
_DARKEST = 0.3  # of its sight, what a character keeps in the dark or in fog


class Scan:
    """One tick's view of one type that has `Senses`: the selection `among`, and `disturbances`.

    `is_news(kind, ids)` says for each id whether it would notice that kind now.
    """

    def __init__(
        self,
        world: ow.World,
        among: ow.Selection[Any],
        disturbances: Sequence[Disturbance],
        is_news: Callable[[str, Array], Array] = lambda kind, ids: ids > 0,
        is_glancing: bool = False,
    ) -> None:
        self.among, self.disturbances, self.is_news = among, disturbances, is_news
        self._world, self._rows = world, among._row_array()
        self._is_glancing = is_glancing
        self._near: dict[int, list[Array]] = {}

    @cached_property
    def _turns(self) -> tuple[Array, Array]:
        """Who is alert, and who is due, dead or alive."""
        return Population.of(self._world)._alert_and_due(self.among)

    def _are_alive(self, who: Any) -> Array:
        table, rows = self.among._table, self._rows[who]
        if not self.among.has_node(Health):
            return np.ones(len(rows), np.bool_)
        return np.asarray(table.cells[_DEAD.lines(table).item()][rows] == 0)

    @cached_property
    def is_alert(self) -> Array:
        """A mask of those that can notice anything at all."""
        return np.asarray(self._are_alive(slice(None)) & self._turns[0])

    @cached_property
    def is_due(self) -> Array:
        """Of those, the ones whose turn this tick is."""
        return np.asarray(self.is_alert & self._turns[1])

    def _around(self, event: Disturbance) -> list[Array]:
        """The positions of the living who hear it, and of the others who are near enough to see."""
        if id(event) not in self._near:
            table, found = self.among._table, np.empty((2, len(self._rows)), np.int64)
            place = float(event.x), float(event.y), float(event.heard_m), float(event.seen_m)
            counts = find_near(table.reals, _SHEET.lines(table), self._rows, *place, found)
            self._near[id(event)] = lists = [found[0, : counts[0]], found[1, : counts[1]]]
            for n, who in enumerate(lists):
                if len(who):
                    is_other = self.among.ids[who] != (by.id if (by := event.by) else 0)
                    lists[n] = who[self._are_alive(who) & is_other]
        return self._near[id(event)]

    def _hearers(self, event: Disturbance) -> Array:
        return self._around(event)[0]

    def _onlookers(self, event: Disturbance) -> Array:
        """Those who see it, and are too far off to hear it."""
        near = self._around(event)[1]
        if not len(near):
            return near
        there = next((it for it in (event.to, event.by) if it and it.has_node(ow.Transform)), None)
        z = Terrain.of(self._world).height(event.x, event.y) if there is None else there.transform.z
        return near[self._sees(near, np.array([[event.x, event.y, z + CHEST_M]]), event.seen_m)]

    def _sees(self, who: Array, targets: Array, within_m: Any) -> Array:
        """Whether each sees its row (x, y, z) of `targets`, in the light that there is there."""
        ground, sky = Terrain.of(self._world), Sky.of(self._world)
        light = sky.intensity
        if light < 1:
            light = np.maximum(light, ground.read("light", targets[:, 0], targets[:, 1]) / 15)
        clarity = _DARKEST + (1 - _DARKEST) * light * (1 - sky.fog)
        table = self.among._table
        own = table.reals[_SHEET.lines(table)[:, None], self._rows[who]]
        x, y, _, z, heading, sight_m, field_of_view = own
        eyes, range_m = np.array([x, y, z + EYES_M]).T, np.minimum(sight_m * clarity, within_m)
        return can_see(ground, eyes, heading, targets, range_m=range_m, field_of_view=field_of_view)
