"""The kit that sends one service's units to its incidents."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from gameplay.combat.kit import Combat
from gameplay.datafiles import DataFile
from gameplay.dispatch.incidents import Incident, Incidents, Responder, Unit
from gameplay.dispatch.mustering import muster
from gameplay.dispatch.roles import Role, attend, far_m, release
from gameplay.dispatch.roster import MAX_NAME_CHARS, Roster
from gameplay.engine import api as ow
from gameplay.navigation.kit import Navigation
from gameplay.parts.arguments import subclass
from gameplay.population.kit import Population
from gameplay.population.presence import set_origin
from gameplay.terrain.kit import Terrain
from gameplay.vehicles.kit import Vehicles
from replication.netobjects.entity import ground_point

MAX_INCIDENTS = 1024
REVIEW_TICKS = 10


class _Tally(ow.Kit):
    """What all of a game's services share."""

    def install(self, game: ow.Game) -> None:
        game.declare(resources=[Incidents])

        @game.metric
        def incidents(world: ow.World) -> int:
            return world.resource(Incidents).reported

        @game.metric
        def units_sent(world: ow.World) -> int:
            return world.resource(Incidents).units_sent


class Dispatch(ow.Kit):
    """One `service`, such as a fire brigade, with the units and levels in the file `table`.

    `roles` has a `function(world, unit, incident)` for each role besides "attend". It is called
    for each unit twice a second at 20 Hz.
    """

    def __init__(
        self,
        service: str,
        table: DataFile,
        *,
        roles: Mapping[str, Role] | None = None,
        entity: type[Responder] = Responder,
    ) -> None:
        if not isinstance(service, str) or not 0 < len(service) <= MAX_NAME_CHARS:
            raise ow.DeclarationError(f"a service's name has 1 to {MAX_NAME_CHARS} characters")
        self.service = service
        self._roles = {"attend": attend, **(roles or {})}
        self._roster = Roster(table, self._roles)
        self._entity = subclass(entity, Responder, "entity")

    def install(self, game: ow.Game) -> None:
        """Declare the crews' type, and the system `dispatch_SERVICE`."""
        game.need(Population)
        game.need(Navigation)
        self._roster.check_vehicles(game.need(Vehicles).models)
        if any(unit.weapon for unit in self._roster.units.values()):
            self._roster.check_weapons(game.need(Combat).weapons)
        game.need(_Tally)
        game.declare(entities=[self._entity])
        game.on_start(self._check_land)
        game.on_load(self._check_land)

        def dispatch(world: ow.World, dt_s: float) -> None:
            self._review(world)

        dispatch.__name__ = f"dispatch_{self.service}"
        game.system(ow.Phase.SENSE)(dispatch)

    def incidents(self, world: ow.World) -> list[Incident]:
        """Those that are open, the oldest first."""
        return list(self._open(world))

    def report(self, world: ow.World, at: Any, level: int = 1, *, subject: Any = None) -> Incident:
        """Open an incident at a place. One that is open about the same subject is moved there
        instead, and raised to this level if it is lower.
        """
        if not isinstance(level, int) or level < 1:
            raise ValueError(f"an incident's level is a whole number from 1, not {level!r}")
        (x, y), queue = ground_point(at, "an incident"), self._open(world)
        if subject is not None and (known := self.about(world, subject)) is not None:
            known.x, known.y, known.level = x, y, max(known.level, level)
            return known
        if len(queue) >= MAX_INCIDENTS:
            raise ow.LimitExceeded(f"a service has at most {MAX_INCIDENTS:,} open incidents")
        state = world.resource(Incidents)
        state.reported += 1
        queue.append(Incident(state.reported, x, y, level, subject))
        return queue[-1]

    def about(self, world: ow.World, subject: ow.Entity) -> Incident | None:
        """The open incident about an entity, if there is one."""
        return next((it for it in self._open(world) if it.subject == subject), None)

    def close(self, world: ow.World, incident: Incident) -> None:
        """End an incident, and release its units."""
        if incident in (queue := self._open(world)):
            queue.remove(incident)
            for unit in list(incident.units):
                _count_losses(world, unit)
                _stand_down(world, incident, unit)

    def _open(self, world: ow.World) -> list[Incident]:
        return world.resource(Incidents).by_service.setdefault(self.service, [])

    def _check_land(self, world: ow.World) -> None:
        self._roster.check_districts(Terrain.of(world).manifest.districts)

    def _review(self, world: ow.World) -> None:
        has_sent = False  # one unit in a tick, since each takes a millisecond or two to make
        tick = world.tick
        for incident in [it for it in self._open(world) if (it.id + tick) % REVIEW_TICKS == 0]:
            if incident.subject is not None and not incident.subject.alive:
                self.close(world, incident)
                continue
            lacking = self._trim(world, incident)
            if lacking and not has_sent and world.time_s >= incident._next_s:
                self._send(world, incident, lacking)
                has_sent = True
            for unit in list(incident.units):
                if unit in incident.units:  # a role may have closed the incident
                    self._roles[self._roster.units[unit.kind].role](world, unit, incident)

    def _wanted(self, world: ow.World, incident: Incident) -> list[str]:
        is_local = self._roster.has_local_units
        district = Terrain.of(world).district(incident.x, incident.y) if is_local else ""
        return self._roster.wanted_at(incident.level, district)

    def _cost(self, names: list[str]) -> int:
        return sum(self._roster.units[name].cost for name in names)

    def _share(self, world: ow.World, incident: Incident) -> int:
        """Each incident gets an even share of what those that need less have left over. If that
        is less than one unit, the oldest get theirs and the rest wait.
        """
        queue, left = self._open(world), self._roster.budget
        queue = queue[: left // self._roster.least_cost]
        needs = [each._need for each in queue]
        for done, n in enumerate(sorted(range(len(queue)), key=needs.__getitem__)):
            share = min(needs[n], left // (len(queue) - done))
            if queue[n] is incident:
                return share
            left -= share
        return 0

    def _trim(self, world: ow.World, incident: Incident) -> list[str]:
        """Stand down the units that are lost or spare, and give the kinds that are lacking."""
        wanted = self._wanted(world, incident)
        incident._need = self._cost(wanted)
        share = self._share(world, incident)
        allowed: list[str] = []
        for name in wanted:
            if self._cost([*allowed, name]) <= share:
                allowed.append(name)
        lacking = Counter(allowed)
        for unit in list(incident.units):
            _count_losses(world, unit)
            leash_m = self._roster.units[unit.kind].leash_m if lacking[unit.kind] else -1
            if any(far_m(member, incident.x, incident.y) <= leash_m for member in unit.crew):
                lacking[unit.kind] -= 1
                Terrain.of(world).keep(unit.crew[0].transform.x, unit.crew[0].transform.y)
            else:
                _stand_down(world, incident, unit)
        return list(lacking.elements())

    def _send(self, world: ow.World, incident: Incident, lacking: list[str]) -> None:
        """If there is no place for one kind, the next is tried, but not at once."""
        kinds = list(dict.fromkeys(lacking))
        name, units = kinds[incident._failures % len(kinds)], self._roster.units
        in_use = [unit.kind for each in self._open(world) for unit in each.units]
        if self._cost([*filter(units.__contains__, in_use), name]) > self._roster.budget:
            return
        unit = muster(world, self._entity, self.service, name, units[name], incident)
        incident._failures = 0 if unit else incident._failures + 1
        rounds = incident._failures // len(kinds)
        incident._next_s = world.time_s + (self._roster.every_s if unit else min(rounds, 4) * 0.5)
        if unit is not None:
            incident.units.append(unit)
            world.resource(Incidents).units_sent += 1


def _count_losses(world: ow.World, unit: Unit) -> None:
    """The dead, the wrecked and what a player has taken leave the unit."""
    for members in (unit.crew, unit.vehicles):
        here = [it for it in members if it is not None and it.alive]
        members[:] = [it for it in here if not it.health.is_dead and it.controller_id is None]
        for lost in here:
            if lost not in members:
                set_origin(world, lost, "ambient")


def _stand_down(world: ow.World, incident: Incident, unit: Unit) -> None:
    incident.units.remove(unit)
    release(world, unit)
