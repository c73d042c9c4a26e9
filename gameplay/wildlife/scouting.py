"""The land, the sky and the head count of one tick, as the search for points needs them."""

import logging
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.sky.calendar import SEASONS
from gameplay.sky.kit import Sky
from gameplay.terrain.ground import Ground
from gameplay.terrain.kit import Terrain
from gameplay.wildlife.chunks import SpawnChunks
from gameplay.wildlife.headcount import Headcount
from gameplay.wildlife.rules import LOCATIONS, POPULATIONS, UNDERFOOT, Site, SpawnRule
from gameplay.wildlife.settings import Settings
from gameplay.wildlife.setup import setup_of
from gameplay.wildlife.site_kernels import SITE_FIELDS, Terms, scout
from replication.jit import Array

log = logging.getLogger("overworld")

_LAYERS = ("temperature", "humidity", "shore", "light", "district", "cave_ground")
_LOG_EVERY_S = 10


class _Faults:
    def __init__(self) -> None:
        self.logged_s: dict[str, float] = {}


def guarded(world: ow.World, rule: SpawnRule, call: Callable[[], Any], otherwise: Any) -> Any:
    """A mod's fault costs only its own rule."""
    try:
        return call()
    except Exception:
        logged_s = world.resource(_Faults).logged_s
        if world.time_s >= logged_s.get(rule.name, -math.inf) + _LOG_EVERY_S:
            logged_s[rule.name] = world.time_s
            log.exception("The spawn rule %r failed, and gives nothing", rule.name)
        return otherwise


def terms_of(ground: Ground, size_m: tuple[float, float], settings: Settings, sky: Any) -> Terms:
    is_barren = np.zeros(256, np.bool_)
    for number, name in enumerate(ground.manifest.districts):
        is_barren[number] = name in settings.barren_districts
    return Terms(
        **{name: ground._stored_layer(name) for name in _LAYERS},
        is_barren_district=is_barren,
        barren_grounds=sum(1 << UNDERFOOT.index(name) for name in set(settings.barren_grounds)),
        width_m=float(size_m[0]),
        depth_m=float(size_m[1]),
        shift_m=float(ground.manifest.sea_level_m - settings.sea_level_m),
        lowest_m=float(settings.lowest_m),
        highest_m=float(settings.highest_m),
        headroom_m=float(settings.headroom_m),
        surface_shade=settings.surface_shade,
        cave_shade=settings.cave_shade,
        sky_level=sky.level,
        intensity=float(sky.intensity),
        season=SEASONS.index(sky.season),
    )


class Scout:
    """After a `find` that succeeds, `site` is the point and `weights` has each file rule's."""

    site: Site

    def __init__(self, world: ow.World, headcount: Headcount) -> None:
        setup, ground = setup_of(world), Terrain.of(world)
        self._world, self._headcount = world, headcount
        self._settings, self._book = setup._settings, setup._rulebook
        self._pool, self._chunks = ground._pool, SpawnChunks.of(world)
        self._terms = terms_of(ground, world.size_m, self._settings, Sky.of(world))
        self._site = np.zeros(len(SITE_FIELDS))
        self.weights = np.zeros(len(self._book.rules))

    def in_cells(self, tries: Array) -> Array:
        """Move each try's x and y to where an animal starts in that cell."""
        low_m, high_m = self._settings.offset_from_m, self._settings.offset_to_m
        cells = np.floor(tries[..., :2])
        tries[..., :2] = cells + low_m + (tries[..., :2] - cells) * (high_m - low_m)
        return tries

    def find(
        self, population: int, locations: Array, tries: Array, start: int = 0, *, is_capped: bool
    ) -> int | None:
        """The first attempt from `start` that finds a point."""
        found = scout(
            self._pool,
            self._terms,
            self._headcount.caps[population],
            self._chunks.shelves,
            self._book.rows,
            self._book.has_coded[population],
            population,
            is_capped,
            locations,
            tries,
            start,
            self._site,
            self.weights,
        )
        if found == len(locations):
            return None
        x, y, z, roof_m, shore_m, *levels, ground = self._site.tolist()
        temperature, humidity, light = map(int, levels)
        names = UNDERFOOT[int(ground)], LOCATIONS[locations[found]]
        self.site = Site(x, y, z, roof_m, shore_m, temperature, humidity, light, *names)
        return found

    def weight_of(self, number: int) -> float:
        """One rule's suitability at the site, before crowding."""
        if (rule := self._book.coded.get(number)) is None:
            return float(self.weights[number])

        def call() -> float:
            if not 0 <= (weight := float(rule.suitability(self._world, self.site))) <= 1e9:
                raise ValueError(f"a suitability is from 0 to 1e9, not {weight}")
            return weight

        return float(guarded(self._world, rule, call, 0))

    def suitabilities(self, population: int) -> Array:
        """Every rule's at the site, after crowding."""
        site, settings, weights = self.site, self._settings, self.weights.copy()
        for number, rule in self._book.coded.items():
            if (rule.population, rule.location) == (POPULATIONS[population], site.location):
                weights[number] = self.weight_of(number)
        near = self._headcount.kinds_near(site.x, site.y)
        if len(near) > settings.crowd:
            weights[self._book.species_of[:, near].sum(axis=1) > settings.crowd] *= (
                settings.crowding
            )
        return weights


def draw(weights: Array, chance: Any, floor: float = 0) -> Any:
    """The winner for each chance from 0 up to 1; `len(weights)` means that nothing wins."""
    totals = weights.cumsum()
    return totals.searchsorted(chance * max(totals[-1], floor), "right")
