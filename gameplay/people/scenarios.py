"""The kit that sends idle people to sit, smoke, fish or play cards."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, RootModel

from gameplay.datafiles import DataFile, DataModel, read_document
from gameplay.engine import api as ow
from gameplay.engine.declaring import positive
from gameplay.parts.systems import named_system
from gameplay.people.visits import MAX_DOING_CHARS, Reservations, UseScenario, Visitor
from gameplay.population.kit import Population
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain
from gameplay.terrain.points import Point, cluster_of

OFFERS_AT_ONCE = 8
_OFFER_EVERY_S = 0.15
_POINTS_TRIED = 8
_WALK_M_S = 1.0  # what the time to get there is reckoned with

_Seconds = Annotated[float, Field(gt=0, le=86_400)]
_Hour = Annotated[float, Field(ge=0, le=24)]


class _Scenario(DataModel):
    doing: Annotated[str, Field(max_length=MAX_DOING_CHARS)]
    seconds: tuple[_Seconds, _Seconds]
    hours: tuple[_Hour, _Hour] = (0, 24)
    max_rain: Annotated[float, Field(ge=0, le=1)] = 1
    group: Annotated[int, Field(ge=1, le=64)] = 1
    reach_m: Annotated[float, Field(gt=0, le=256)] = 35

    def suits(self, hour: float, wet: float) -> bool:
        first, last = self.hours
        is_open = first <= hour < last if first <= last else not last <= hour < first
        return is_open and wet <= self.max_rain


class Scenarios(ow.Kit):
    """Offers each idle `Visitor` the nearest free point of the land, about once `every_s`."""

    is_sole = True
    TABLE = Path(__file__).with_name("data") / "scenarios.toml"

    def __init__(
        self,
        table: DataFile = TABLE,
        *,
        every_s: float = 30,
    ) -> None:
        document = read_document(table, RootModel[dict[str, _Scenario]])
        self._scenarios = document.value.root
        for kind, scenario in self._scenarios.items():
            if scenario.seconds[0] > scenario.seconds[1]:
                raise document.error((kind, "seconds"), "the shortest stay comes first")
        self._every_s = positive(every_s, "every_s", 1e9)

    def install(self, game: ow.Game) -> None:
        """Declare its task, and the system `offer_scenarios`."""
        game.need(Population)
        game.declare(tasks=[UseScenario], resources=[Reservations])
        game.system(ow.Phase.SENSE, every_s=_OFFER_EVERY_S)(self._offer_scenarios)
        game.metric(scenario_visits)

    @named_system
    def _offer_scenarios(self, world: ow.World, dt_s: float) -> None:
        """The system that picks who is offered a point."""
        world.resource(Reservations).tidy(world)
        for visitors in world.having(Visitor, ow.Tasks, clones=True):
            count = min(world.rng.poisson(len(visitors) * dt_s / self._every_s), OFFERS_AT_ONCE)
            if count:
                drawn = visitors[np.unique(world.rng.integers(len(visitors), size=count))]
                for entity in drawn[Population.of(world).is_alert(drawn)]:
                    self.offer(world, entity)

    def offer(self, world: ow.World, entity: Any, kind: str | None = None) -> bool:
        """Send an idle entity to the nearest free point that suits the hour and the weather, with
        others if that takes a group. It says whether there was one.
        """
        sky, transform = Sky.of(world), entity.transform
        hour, wet = sky.hour, max(sky.rain, sky.snow)
        suit = {
            name: scenario
            for name, scenario in self._scenarios.items()
            if kind in (None, name) and scenario.suits(hour, wet)
        }
        if not suit or not _is_idle(entity):
            return False
        x, y, reach_m = transform.x, transform.y, max(it.reach_m for it in suit.values())
        for point in Terrain.of(world).points(x, y, reach_m, *suit)[:_POINTS_TRIED]:
            scenario = suit[point.kind]
            is_near = math.hypot(point.x - x, point.y - y) <= scenario.reach_m
            if is_near and self._take(world, entity, point, scenario):
                return True
        return False

    def holders(self, world: ow.World) -> dict[tuple[int, int, int], Any]:
        """Who holds each reserved point, by its tile's column and row and its number there."""
        reservations = world.resource(Reservations)
        found = {key: reservations.holder(world, key) for key in list(reservations.by_key)}
        return {key: entity for key, entity in found.items() if entity is not None}

    def _take(self, world: ow.World, entity: Any, point: Point, scenario: _Scenario) -> bool:
        reservations = world.resource(Reservations)
        if reservations.holder(world, point.key) is not None:
            return False
        others = [it for it in cluster_of(Terrain.of(world), point) if it != point]
        holders = [reservations.holder(world, it.key) for it in others]
        seated = [holder for holder in holders if holder is not None]
        free = [it for it, holder in zip(others, holders, strict=True) if holder is None]
        party = [(entity, point)]
        if not seated:
            party += zip(_idle_near(world, point, scenario.reach_m, entity), free, strict=False)
        if len(party) + len(seated) < scenario.group:
            return False
        # A group breaks up together, so a latecomer stays only as long as the rest.
        tasks = [holder.node(ow.Tasks).find(UseScenario) for holder in seated]
        until_s = next((task.until_s for task in tasks if task is not None), None)
        if until_s is None:
            far_m = max(math.hypot(e.transform.x - p.x, e.transform.y - p.y) for e, p in party)
            until_s = world.time_s + far_m / _WALK_M_S + world.rng.uniform(*scenario.seconds)
        for member, place in party:
            reservations.give(world, member, place, scenario.doing, until_s)
        return True


def _is_idle(entity: ow.Entity) -> bool:
    """Whether a visit would run at once, with nothing in any channel that matters more."""
    return entity.controller_id is None and all(task.priority < 1 for task in entity.node(ow.Tasks))


def _idle_near(world: ow.World, point: Point, within_m: float, first: Any) -> Iterator[Any]:
    for visitors in world.having(Visitor, ow.Tasks, clones=True) if point.cluster else ():
        near = world.within(visitors, of=(point.x, point.y), radius_m=within_m)
        for entity in near[Population.of(world).is_alert(near)]:
            if entity != first and _is_idle(entity):
                yield entity


def scenario_visits(world: ow.World) -> int:
    return world.resource(Reservations).tickets
