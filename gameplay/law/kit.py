"""The kit that turns crimes into wanted levels, and those into pursuits."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gameplay.combat.aiming import chest_of
from gameplay.damage.health import Died
from gameplay.datafiles import DataFile
from gameplay.dispatch.incidents import Incident, Responder
from gameplay.dispatch.kit import REVIEW_TICKS, Dispatch
from gameplay.dispatch.roles import Role
from gameplay.engine import api as ow
from gameplay.engine.required_nodes import required_node
from gameplay.law.policing import ROLES, speed_m_s
from gameplay.law.statutes import Crime, read_statutes
from gameplay.law.wanted import Wanted, WantedChanged
from gameplay.parts.systems import named_system
from gameplay.reactions.kit import Reactions
from gameplay.reactions.percepts import Senses
from gameplay.senses.disturbances import Disturbance
from gameplay.senses.sight import EYES_M
from gameplay.terrain.kit import Terrain
from gameplay.terrain.places import check_place, point_of
from gameplay.vehicles.kit import Vehicles
from replication.naming import unknown

_DATA = Path(__file__).with_name("data")

_ARREST_M = {False: 1.8, True: 3.6}  # by whether the suspect is in a vehicle
_ARREST_M_S = 1.5
_ARREST_S = 1.0
_FROM_THE_AIR = 2  # how much further a crew sees from 10 m above its suspect
_GRUDGE_S = 25


class Law(ow.Kit):
    """Makes whatever has a `Wanted` node answer for the crimes in the file `table`.

    `police` and `gangs` are dispatch tables. Gangs answer in the districts `turf`. Someone who is
    arrested is taken to `jail`, a point or one of the land's places, or else let go on the spot.
    """

    is_sole = True
    TABLE = _DATA / "law.toml"
    POLICE = _DATA / "police.toml"
    GANGS = _DATA / "gangs.toml"

    def __init__(
        self,
        table: DataFile = TABLE,
        *,
        police: DataFile = POLICE,
        gangs: DataFile = GANGS,
        turf: Collection[str] = (),
        jail: str | tuple[float, float] | None = None,
        roles: Mapping[str, Role] | None = None,
        entity: type[Responder] = Responder,
    ) -> None:
        self._statutes = read_statutes(table)
        self._turf = [turf] if isinstance(turf, str) else list(turf)
        self._jail = jail
        self.police = Dispatch("police", police, roles={**ROLES, **(roles or {})}, entity=entity)
        self.gangs = Dispatch("gang", gangs, roles={**ROLES, **(roles or {})}, entity=entity)

    def install(self, game: ow.Game) -> None:
        """Declare its services, and the system `watch_suspects`."""
        game.need(Reactions)
        game.system(ow.Phase.SENSE)(self._watch_suspects)
        game.use(self.police)
        game.use(self.gangs)
        game.declare(events=[WantedChanged])
        game.on_event(Disturbance)(self._judge)
        game.on_event(Died)(self._forgive)
        game.on_start(self._check_land)
        game.on_load(self._check_land)

    def set_level(self, world: ow.World, player: ow.Entity, level: int) -> None:
        """Make a player wanted at a level, with the police told where; 0 calls them off."""
        required_node(player, Wanted, "set_level")
        levels = self._statutes.levels
        if not isinstance(level, int) or not 0 <= level <= len(levels):
            raise ValueError(f"a wanted level is from 0 to {len(levels)}, not {level!r}")
        self._set_heat(world, player, levels[level - 1].heat if level else 0, "set")

    def _check_land(self, world: ow.World) -> None:
        ground = Terrain.of(world)
        for name in sorted(set(self._turf) - set(districts := ground.manifest.districts)):
            raise ow.DeclarationError(unknown("Law: the land", "district", name, districts))
        if self._jail is not None:
            check_place(world, self._jail, "Law's jail")

    def _set_heat(self, world: ow.World, player: ow.Entity, heat: float, reason: str) -> None:
        wanted, level = player.node(Wanted), self._statutes.level_at(heat)
        wanted.record.heat = heat
        if level:
            incident = self.police.report(world, player, subject=player)
            incident.level = level
            incident.notes |= {
                "told_s": world.time_s,
                "may_shoot": level >= self._statutes.shoot_from,
            }
        elif (known := self.police.about(world, player)) is not None:
            self.police.close(world, known)
            wanted.is_seen = False
        if level != wanted.level:
            wanted.level = level
            world.emit(WantedChanged(player=player, level=level, reason=reason), near=player)

    def _judge(self, world: ow.World, event: Disturbance) -> None:
        crime, player = self._statutes.crimes.get(event.kind), event.by
        if crime is None or player is None or not player.has_node(Wanted):
            return
        record = player.node(Wanted).record
        counted_s = dict(record.counted_s or {})
        is_repeat = world.time_s - counted_s.get(event.kind, -np.inf) < crime.again_s
        if is_repeat or not _has_victim(crime, event.to):
            return
        record.counted_s = counted_s | {event.kind: world.time_s}
        if crime.angers_gangs and Terrain.of(world).district(event.x, event.y) in self._turf:
            self.gangs.report(world, player, subject=player).notes["told_s"] = world.time_s
        if any(not _is_of(it, "gang") for it in Reactions.witnesses(world, event)):
            heat = crime.heat * (2 if _is_of(event.to, "police") else 1)
            self._set_heat(world, player, record.heat + heat, "crime")

    def _forgive(self, world: ow.World, death: Died) -> None:
        if (player := death.victim) is not None and player.has_node(Wanted):
            self._set_heat(world, player, 0, "died")
            if (feud := self.gangs.about(world, player)) is not None:
                self.gangs.close(world, feud)

    @named_system
    def _watch_suspects(self, world: ow.World, dt_s: float) -> None:
        """The system that decides who is seen, who is arrested and who has got away."""
        tick = world.tick
        for service, watch in ((self.police, self._watch), (self.gangs, self._hold_grudge)):
            for incident in service.incidents(world):
                is_due, player = (incident.id + tick) % REVIEW_TICKS == 0, incident.subject
                if is_due and player is not None and player.alive and player.has_node(Wanted):
                    watch(world, incident, player)

    def _watch(self, world: ow.World, incident: Incident, player: Any) -> None:
        notes, now_s, wanted = incident.notes, world.time_s, player.node(Wanted)
        crew = [it for unit in incident.units for it in unit.crew if it and it.alive]
        officers = [it for it in crew if not it.health.is_dead]
        wanted.is_seen, is_held = _look_for(world, player, officers)
        if wanted.is_seen:
            incident.x, incident.y, notes["seen_s"] = player.transform.x, player.transform.y, now_s
        if not is_held or "free_s" not in notes:
            notes["free_s"] = now_s
        level = self._statutes.levels[min(incident.level, len(self._statutes.levels)) - 1]
        if now_s - notes["free_s"] > _ARREST_S:
            self._arrest(world, player)
        elif now_s - max(notes.get("seen_s", 0), notes.get("told_s", 0)) > level.search_s:
            self._set_heat(world, player, 0, "escaped")

    def _arrest(self, world: ow.World, player: Any) -> None:
        self._set_heat(world, player, 0, "arrested")
        Vehicles.of(world).leave(player)
        if self._jail is not None:
            ground, at = Terrain.of(world), player.transform
            x, y = point_of(world, self._jail)
            ground.keep(x, y, now=True)
            at.x, at.y, at.z = x, y, float(ground.height(x, y))

    def _hold_grudge(self, world: ow.World, incident: Incident, player: Any) -> None:
        x, y = player.transform.x, player.transform.y
        if Terrain.of(world).district(x, y) in self._turf:
            incident.x, incident.y, incident.notes["told_s"] = x, y, world.time_s
        elif world.time_s - incident.notes.get("told_s", 0) > _GRUDGE_S:
            self.gangs.close(world, incident)


def _is_of(entity: Any, service: str) -> bool:
    return isinstance(entity, Responder) and entity.uniform.service == service


def _has_victim(crime: Crime, victim: Any) -> bool:
    is_person = victim is not None and (victim.has_node(Senses) or victim.has_node(Wanted))
    return is_person or not crime.of_people


def _look_for(world: ow.World, player: Any, officers: list[Any]) -> tuple[bool, bool]:
    """Whether any of them sees the player, and whether one has a hand on them."""
    if not officers:
        return False, False
    fleet, chest = Vehicles.of(world), chest_of(player)
    eyes = np.array([(it.transform.x, it.transform.y, it.transform.z + EYES_M) for it in officers])
    far_m = np.linalg.norm(eyes - chest, axis=1)
    sight_m = np.array([it.senses.sight_m for it in officers])
    sees = far_m < sight_m * np.where(eyes[:, 2] > chest[2] + 10, _FROM_THE_AIR, 1)
    sees[sees] = Terrain.of(world).ray(eyes[sees], chest) == 1
    at = player.transform
    apart_m = np.linalg.norm(eyes - (at.x, at.y, at.z + EYES_M), axis=1)  # however tall either is
    near = np.flatnonzero(sees & (apart_m < _ARREST_M[fleet.vehicle_of(player) is not None]))
    is_held = any(fleet.vehicle_of(officers[n]) is None for n in near)
    return bool(sees.any()), is_held and speed_m_s(world, player) < _ARREST_M_S
