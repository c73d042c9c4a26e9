"""The kit that decides what exists, and in how much detail."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.parts.arguments import number
from gameplay.population.band_kernels import review_bands, take_turns
from gameplay.population.census import Census
from gameplay.population.detail import Detail, PopulationTunables
from gameplay.population.presence import ChangeOrigin, Presence, change_origin
from gameplay.population.review import CleanUps, review
from replication.jit import Array
from replication.netobjects.structs import SLOT


class _Held:
    census: Census | None = None


class Population(ow.Kit):
    """Paces the entities that have a `Presence`, and cleans up the ambient ones.

    `bands` has the ticks between an entity's turns, by its distance to the nearest player. Beyond
    them that is `far_ticks`, and out of everyone's sight `unseen_ticks`. An entity leaves a band
    `hysteresis_m` past its edge, and is never put past `farthest_band`. An ambient one goes when
    it has been unseen for `linger_s`, or never if that is None.
    """

    is_sole = True

    def __init__(
        self,
        *,
        bands: Mapping[float, int] = MappingProxyType({10: 1, 30: 5}),
        far_ticks: int = 30,
        unseen_ticks: int = 40,
        hysteresis_m: float = 2,
        farthest_band: int | None = None,
        linger_s: float | None = 10,
    ) -> None:
        self._detail = Detail(bands, far_ticks, unseen_ticks, hysteresis_m, farthest_band)
        self._linger_s = math.inf if linger_s is None else number(linger_s, "linger_s", 0)

    @classmethod
    def of(cls, world: ow.World) -> Census:
        """A world's population. In a game without this kit, every entity is nearest."""
        held = world.resource(_Held)
        if held.census is None:
            kit = world.kit(cls)
            held.census = Census(world, kit._detail if kit else None)
        return held.census

    def install(self, game: ow.Game) -> None:
        """Declare the review, the pacing of tasks, the tunable and the panel."""
        game.declare(tunables=PopulationTunables, resources=[CleanUps])
        game.on_message(ChangeOrigin)(change_origin)
        game.task_pacer(Presence)(_pace_by_band)
        game.inspector_panel("Population")(self._panel)

        @game.system(ow.Phase.INPUT)
        def review_population(world: ow.World, dt_s: float) -> None:
            review(world, self._detail, game.leave_ratio, self._linger_s)

        @game.metric
        def ambient_cleaned_up(world: ow.World) -> int:
            return world.resource(CleanUps).count

    def warm_up(self) -> None:
        """Compile the kernels."""
        whole, cells, reals = np.zeros(0, np.int64), np.zeros((2, 0), np.int64), np.zeros((4, 0))
        take_turns(cells, whole, whole, whole, 0, 0, np.zeros((2, 0), np.bool_), cells)
        slots = np.zeros(0, SLOT)
        review_bands(reals, 0.0, reals[0], 0.0, 1, 0, 0.0, slots, cells, reals, whole, 0, 0, cells)

    def _panel(self, world: ow.World, entity: ow.Entity) -> dict[str, Any] | None:
        if not entity.has_node(Presence):
            return None
        census, presence, everyone = self.of(world), entity.node(Presence), world.all(type(entity))
        one = everyone[everyone.ids == entity.id]
        band = census.bands(one).item()
        return {
            "origin": presence.origin,
            "active": presence.active,
            "band": "unseen" if band == self._detail.unseen else band,
            "ticks between turns": census.periods(one).item(),
            "unseen for s": census.unseen_s(one).item(),
            "its type, by band": np.bincount(
                census.bands(everyone), minlength=self._detail.unseen + 1
            ).tolist(),
        }


def _pace_by_band(world: ow.World, selection: ow.Selection[Any]) -> tuple[Array, Array, Array]:
    return Population.of(world)._turns(selection)[:3]
