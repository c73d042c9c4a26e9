"""What clients see of a resident."""

from gameplay.engine import api as ow
from gameplay.population.presence import Presence


class Persona(ow.Node):
    """A resident's `name`, its `character`, what it is `doing`, and a `label` that says both."""

    name = ow.Text(max_chars=32)
    character = ow.Text(max_chars=32)
    doing = ow.Text(max_chars=32)
    label = ow.Text(max_chars=72)


class Resident(
    ow.Entity, look=ow.Look(size_m=1.2, label="persona.label", color_by="persona.character")
):
    """The default type of a resident."""

    transform = ow.Transform()
    persona = Persona()
    presence = Presence()
    tasks = ow.Tasks()
