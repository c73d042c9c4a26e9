"""The animal, and the likeness that it leaves to fade when it is stored."""

from typing import Any

from gameplay.damage.health import Health
from gameplay.engine import api as ow
from gameplay.engine.sheets import Sheet
from gameplay.navigation.walker import Walker
from gameplay.population.presence import Presence
from gameplay.wildlife.body_kernels import MEDIA, MOODS
from gameplay.wildlife.rules import POPULATIONS
from gameplay.wildlife.species import MAX_SPECIES, MAX_SPEED_M_S, NAME_CHARS, Species

UNKNOWN = -1


class Appearance(ow.Node, portable=False):
    species = ow.Text(max_chars=NAME_CHARS)
    coat = ow.Text(max_chars=NAME_CHARS)
    color = ow.Text(max_chars=NAME_CHARS)
    length_m = ow.Float(0, 50, step=0.05, default=1)
    width_m = ow.Float(0, 50, step=0.05, default=0.5)


class Creature(ow.Node, portable=False):
    population = ow.Enum(*POPULATIONS)
    medium = ow.Enum(*MEDIA)
    auto_despawn = ow.Bool(default=True)
    leader = ow.Ref()
    # Its species' place in the bestiary, which a change of mods would move.
    kind = ow.Int(UNKNOWN, MAX_SPECIES, default=UNKNOWN, saved=False)


class Urges(ow.Node, audience=ow.Audience.NEXT_AUTHORITY):
    home_x = ow.Float(-1e7, 1e7, step=0.5)
    home_y = ow.Float(-1e7, 1e7, step=0.5)
    swim_z = ow.Float(-1e5, 1e5, step=0.1)
    hungry_s = ow.Float(0, 1e10, step=0.5, clamp=True)  # when it next hunts
    bold_s = ow.Float(0, 1e10, step=0.5, clamp=True)  # when it may next attack anything
    is_falling = ow.Bool()


class Habits(ow.Node):
    mood = ow.Enum(*MOODS)
    urges = Urges()


_LOOK: dict[str, Any] = {
    "shape": "arrow",
    "color": "tan",
    "color_from": "appearance.color",
    "size_m": ("appearance.length_m", "appearance.width_m"),
    "label": "appearance.species",
}


class Animal(ow.Entity, migration=ow.Migration.NEAREST, look=ow.Look(**_LOOK)):
    """A wild animal. Subclass it to add nodes, and give that to `Wildlife` as `entity`."""

    transform = ow.Transform(max_speed_m_s=MAX_SPEED_M_S)
    appearance = Appearance()
    creature = Creature()
    habits = Habits()
    health = Health(height_m=0)
    presence = Presence(clean_up=False)
    walker = Walker()
    tasks = ow.Tasks()


SHEET = Sheet(
    (ow.Transform, "x y z"),
    (Creature, "kind medium"),
    (Health, "is_dead"),
    (Habits, "mood urges.swim_z urges.is_falling"),
    (Creature, "population"),
)


class Fade(ow.Node):
    opacity = ow.Float(0, 1, step=1 / 32, default=1, clamp=True)
    animal_id = ow.Int(0, 2**51)


class FadingAnimal(ow.Entity, saved=False, look=ow.Look(**_LOOK, opacity="fade.opacity")):
    """What is seen of a stored animal until its `fade.opacity` is 0. Nothing can touch it."""

    transform = ow.Transform()
    appearance = Appearance()
    fade = Fade()


def medium_of(species: Species, location: str) -> str:
    if location == "cave" and species.moves != "swim":
        return "cave"
    return {"walk": "land", "swim": "water", "fly": "air"}[species.moves]
