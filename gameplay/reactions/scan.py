"""What a scanner is given. Each column is read only if some scanner asks for it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gameplay.damage.health import Health
from gameplay.engine import api as ow
from gameplay.population.kit import Population
from gameplay.reactions.percepts import Senses
from gameplay.senses.disturbances import Disturbance
from gameplay.senses.sight import EYES_M, can_see
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain
from replication.jit import Array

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
        self._world = world
        self._is_glancing = is_glancing
        self._near: dict[int, tuple[Array, Array]] = {}

    @cached_property
    def _is_alive(self) -> Array:
        if self.among.has_node(Health):
            return ~np.asarray(self.among.node(Health).is_dead)
        return np.ones(len(self.among), np.bool_)

    @cached_property
    def is_awake(self) -> Array:
        """A mask of those that can notice anything at all."""
        return np.asarray(self._is_alive & Population.of(self._world).is_alert(self.among))

    @cached_property
    def is_due(self) -> Array:
        """Of those, the ones whose turn this tick is."""
        return np.asarray(self.is_awake & Population.of(self._world).due(self.among))

    @cached_property
    def _columns(self) -> tuple[Array, Array, Array, float]:
        transform, hearing = self.among.transform, np.asarray(self.among.node(Senses).hearing)
        return np.asarray(transform.x), np.asarray(transform.y), hearing, hearing.max(initial=0)

    def _around(self, event: Disturbance) -> tuple[Array, Array]:
        """The positions of the living who might notice it, and their distances."""
        if id(event) not in self._near:
            x, y, _, keenest = self._columns
            reach_m = max(event.heard_m * keenest, event.seen_m)
            near = np.flatnonzero(np.abs(x - event.x) < reach_m)
            far_m = np.hypot(x[near] - event.x, y[near] - event.y)
            if (is_kept := far_m < reach_m).any():
                is_kept &= self._is_alive[near] & (
                    self.among.ids[near] != (event.by and event.by.id)
                )
            self._near[id(event)] = near[is_kept], far_m[is_kept]
        return self._near[id(event)]

    def _hearers(self, event: Disturbance) -> Array:
        near, far_m = self._around(event)
        return near[far_m < event.heard_m * self._columns[2][near]] if len(near) else near

    def _onlookers(self, event: Disturbance) -> Array:
        """Those who see it, and are too far off to hear it."""
        near, far_m = self._around(event)
        if len(near):
            near = near[(far_m < event.seen_m) & (far_m >= event.heard_m * self._columns[2][near])]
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
        (x, y, *_), transform, senses = self._columns, self.among.transform, self.among.node(Senses)
        return can_see(
            ground,
            np.array([x[who], y[who], transform.z[who] + EYES_M]).T,
            transform.heading[who],
            targets,
            range_m=np.minimum(senses.sight_m[who] * clarity, within_m),
            field_of_view=senses.field_of_view[who],
        )
