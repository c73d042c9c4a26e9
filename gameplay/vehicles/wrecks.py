"""What blows do to vehicles, and who answers for what a vehicle does."""

import dataclasses
from typing import Any

from gameplay.damage.chain import Blow, Step
from gameplay.damage.health import Died, Health, hurt
from gameplay.engine import api as ow
from gameplay.senses.disturbances import disturb
from gameplay.vehicles.fleet import Fleet
from gameplay.vehicles.nodes import Vehicle
from gameplay.vehicles.records import STOP

BLAST_POINTS = 80


class Wrecks(ow.SavedResource):
    def __init__(self) -> None:
        self.count = 0


def blame_the_driver(world: ow.World, blow: Blow) -> None:
    if isinstance(blow.by, Vehicle):
        blow.attacker = blow.by.chassis.driver
    if isinstance(blow.victim, Vehicle) and blow.attacker == blow.victim.chassis.driver:
        blow.attacker = None


def sparing_vehicles(crime: Step) -> Step:
    """A bump is no assault, and a wreck no murder."""

    def step(world: ow.World, blow: Blow) -> None:
        if not isinstance(blow.victim, Vehicle):
            crime(world, blow)
        elif blow.cause != "crash":
            crime(world, dataclasses.replace(blow, is_fatal=False))

    return step


def see_to_the_dead(world: ow.World, fleet: Fleet, event: Died) -> None:
    victim: Any = event.victim
    if not isinstance(victim, Vehicle):
        if victim is not None:
            fleet.leave(victim)
        return
    world.resource(Wrecks).count += 1
    for person in fleet.riders_of(victim).values():
        fleet.leave(person)
        if person.has_node(Health):
            hurt(world, person, BLAST_POINTS, by=event.by, cause="explosion")
    victim.controller, victim.chassis.paint, victim.course.has_siren = None, "burnt", False
    victim.helm.intent, victim.helm.drives_itself, victim.helm.may_slide = STOP, False, False
    victim.body.buoyancy = min(victim.body.buoyancy, 0.7)
    disturb(world, "explosion", victim, heard_m=120, seen_m=120, by=event.by, to=victim)
