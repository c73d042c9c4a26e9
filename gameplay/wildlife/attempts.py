"""Attempts at a birth: a location, a point, a rule and then its group."""

import functools
from collections.abc import Iterator

import numpy as np

from gameplay.engine import api as ow
from gameplay.wildlife.births import Birth, start_of
from gameplay.wildlife.chunks import SpawnChunks
from gameplay.wildlife.headcount import Headcount
from gameplay.wildlife.rules import LOCATIONS, MAX_GROUP, POPULATIONS, Row, Site, SpawnRule
from gameplay.wildlife.scouting import Scout, draw, guarded
from gameplay.wildlife.setup import setup_of
from gameplay.wildlife.species import NAME_CHARS
from replication.jit import Array

Member = tuple[int, str]  # a kind and a coat


class Attempts:
    """Those of one tick. What they decide is left in `births`."""

    def __init__(self, world: ow.World, players: Array) -> None:
        setup = setup_of(world)
        self._world, self._rng, self._chunks = world, world.rng, SpawnChunks.of(world)
        self._settings, self._book = setup._settings, setup._rulebook
        self._species = setup._bestiary.all
        self.headcount = Headcount(world, players)
        self.births: list[Birth] = []

    @functools.cached_property
    def scout(self) -> Scout:
        return Scout(self._world, self.headcount)

    def _locations(self, count: int) -> Array:
        settings = self._settings
        weights = np.array([settings.surface_weight, settings.cave_weight, settings.water_weight])
        locations: Array = draw(weights, self._rng.random(count))
        for name, drawn in zip(LOCATIONS, np.bincount(locations, minlength=3), strict=True):
            self._chunks.tally[name] += int(drawn)
        return locations

    def in_chunks(self, population: int, chunks: Array, each: int, room: int, due: int = 0) -> int:
        """Make `each` attempts in each chunk, and say how many chunks are done. Past the first
        `due`, none is begun once there are `room` births.
        """
        if self.headcount.is_full(population):
            return len(chunks)
        if len(self.births) >= room:
            chunks = chunks[:due]
        locations = self._locations(len(chunks) * each)
        kept = np.flatnonzero(self._book.has_rules[population][locations])
        locations, owners, done = locations[kept], kept // max(each, 1), len(chunks)
        tries = self._rng.random((len(kept), self._settings.chunk_tries, 3))
        centres = np.column_stack(self._chunks.centres(chunks))[owners, None]
        tries[..., :2] = centres + (tries[..., :2] - 0.5) * self._settings.chunk_m
        tries, start = self.scout.in_cells(tries), 0
        while (found := self._next(population, locations, tries, start)) is not None:
            start = found + 1
            if len(self.births) >= room:
                done = max(owners.item(found) + 1, due)
                locations = locations[: owners.searchsorted(done)]
        return len(chunks) if self.headcount.is_full(population) else done

    def around(self, population: int, players: Array, player: int) -> None:
        """Make one attempt in the ring around a player, away from all the others."""
        if self.headcount.is_full(population):
            return
        settings, locations = self._settings, self._locations(1)
        near_m, far_m = settings.periodic_from_m, settings.periodic_to_m
        tries = self._rng.random((settings.periodic_tries, 3))
        away_m = np.sqrt(near_m**2 + tries[:, 0] * (far_m**2 - near_m**2))
        angle = tries[:, 1] * 2 * np.pi
        tries[:, :2] = players[:, player] + (away_m * [np.cos(angle), np.sin(angle)]).T
        tries = self.scout.in_cells(tries)
        apart_m = np.hypot(tries[:, :1] - players[0], tries[:, 1:2] - players[1])
        is_in_ring = (apart_m >= near_m).all(axis=1) & (apart_m[:, player] <= far_m)
        self._next(population, locations, tries[is_in_ring][None].copy(), 0)

    def _next(self, population: int, locations: Array, tries: Array, start: int) -> int | None:
        """Go on to the next attempt that finds a point, and see that one through."""
        if self.headcount.is_full(population):
            return None
        found = self.scout.find(population, locations, tries, start, is_capped=True)
        if found is not None:
            weights = self.scout.suitabilities(population)
            rule = int(draw(weights, self._rng.random(), self._settings.weight_floor))
            if rule < len(weights):
                self._place(population, rule, self.scout.site)
        return found

    def _place(self, population: int, rule: int, first: Site) -> None:
        leader, sites = len(self.births), self._sites(population, rule, first)
        for (kind, coat), site in zip(self._members(rule, first), sites, strict=False):
            if not self.headcount.admit(population, site.x, site.y, kind):
                return
            at = start_of(site, self._species[kind], self._settings)
            name = POPULATIONS[population]
            self.births.append(Birth(kind, coat, name, site.location, at, leader))

    def _sites(self, population: int, rule: int, first: Site) -> Iterator[Site]:
        yield first
        settings, scout = self._settings, self.scout
        tries = self._rng.random((settings.group_tries - 1, 1, 3))
        corner = np.floor([first.x, first.y]) - settings.group_m
        tries[..., :2] = corner + tries[..., :2] * (2 * settings.group_m + 1)
        tries, start = scout.in_cells(tries), 0
        locations = np.full(len(tries), LOCATIONS.index(first.location))
        while (
            found := scout.find(population, locations, tries, start, is_capped=False)
        ) is not None:
            start = found + 1
            is_level = -settings.group_below_m <= scout.site.z - first.z <= settings.group_above_m
            if is_level and scout.weight_of(rule) > 0:
                yield scout.site

    def _members(self, number: int, site: Site) -> list[Member]:
        rule, kinds = self._book.rules[number], self._book.kinds[number]
        if isinstance(rule, SpawnRule) and rule.group is not None:
            return list(guarded(self._world, rule, lambda: self._listed(rule, site), []))
        kind = kinds[int(self._rng.random() * len(kinds))]
        coats = self._coats(rule, site) if isinstance(rule, Row) else [""]
        return [(kind, coat) for coat in coats]

    def _coats(self, rule: Row, site: Site) -> list[str]:
        if not rule.coats:
            sizes = rule.group_max + 1 - rule.group_min
            return [""] * (rule.group_min + int(self._rng.random() * sizes))
        warmth = site.temperature - self._settings.mild_temperature
        suits = {"any": True, "warm": warmth > 0, "cold": warmth < 0}
        return [
            it.name for it in rule.coats if self._rng.random() < it.chance and suits[it.climate]
        ]

    def _listed(self, rule: SpawnRule, site: Site) -> list[Member]:
        assert rule.group is not None
        members = []
        for _, member in zip(range(MAX_GROUP), rule.group(self._world, site), strict=False):
            species, coat = (member, "") if isinstance(member, str) else member
            if not isinstance(coat, str) or len(coat) > NAME_CHARS:
                raise ValueError(f"a coat is a name of up to {NAME_CHARS} characters, not {coat!r}")
            members.append((self._book.kind_for(species, rule.location), coat))
        return members
