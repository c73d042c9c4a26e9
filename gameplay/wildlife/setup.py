"""What the kit was made with, for the parts that the kit itself imports."""

from typing import Any

from gameplay.engine import api as ow
from gameplay.wildlife.rules import Rulebook
from gameplay.wildlife.settings import Settings
from gameplay.wildlife.species import Bestiary


class Setup(ow.Kit):
    _settings: Settings
    _bestiary: Bestiary
    _rulebook: Rulebook
    _entity: type[Any]


def setup_of(world: ow.World) -> Setup:
    if (setup := world.kit(Setup)) is None:
        raise ow.DeclarationError("this game has no wildlife; add game.use(Wildlife())")
    return setup


def ticks_in(world: ow.World, seconds: float) -> int:
    return max(round(seconds * world.tick_hz), 1)
