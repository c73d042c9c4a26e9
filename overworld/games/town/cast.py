"""The kits' types, with the nodes that let one kit act on another's."""

from typing import Any

import overworld as ow
from overworld.kits.combat import Arms
from overworld.kits.damage import Health
from overworld.kits.minds import Persona
from overworld.kits.navigation import Walker
from overworld.kits.people import Pedestrian
from overworld.kits.physics import Body, Character
from overworld.kits.population import Presence
from overworld.kits.props import Prop
from overworld.kits.reactions import Senses
from overworld.kits.vehicles import Rider
from overworld.kits.wildlife import Animal


class Passerby(Pedestrian):
    body = Body()
    character = Character()
    health = Health(points=60, full=60)
    rider = Rider()
    arms = Arms()


class Townsperson(
    ow.Entity, look=ow.Look(shape="arrow", color="#ffb3c7", size_m=1, label="persona.label")
):
    """A resident. Their mind decides what they do, and their senses make them a witness."""

    transform = ow.Transform()
    persona = Persona()
    presence = Presence(origin="script")
    walker = Walker()
    body = Body()
    character = Character()
    health = Health()
    senses = Senses(character="stoic")
    tasks = ow.Tasks()


class Beast(Animal):
    """It walks, swims or flies by its own rules, so its body is only shot at or run over."""

    body = Body(mode="sensor", width_m=0.9, height_m=1.1)


class Furniture(Prop):
    body = Body()


def body_of_prop(kind: Any) -> dict[str, Any]:
    size = {"width_m": 2 * kind.radius_m, "height_m": kind.height_m, "mass_kg": kind.mass_kg}
    return {"body": size | {"mode": "dynamic" if kind.movable else "off"}}
