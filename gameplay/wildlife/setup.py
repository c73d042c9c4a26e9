"""What the kit was made with, for the parts that the kit itself imports."""

from typing import Any

from gameplay.engine import api as ow
from gameplay.wildlife.animal import SHEET
from gameplay.wildlife.rules import Rulebook
from gameplay.wildlife.settings import Settings
from gameplay.wildlife.species import Bestiary
from replication.jit import Array
from replication.synctree.table import Table


class Setup(ow.Kit):
    _settings: Settings
    _bestiary: Bestiary
    _rulebook: Rulebook
    _entity: type[Any]


class _Found:
    setup: Setup | None = None


def setup_of(world: ow.World) -> Setup:
    found = world.resource(_Found)
    if found.setup is None:
        found.setup = world.kit(Setup)
    if found.setup is None:
        raise ow.DeclarationError("this game has no wildlife; add game.use(Wildlife())")
    return found.setup


def herd_table(world: ow.World) -> tuple[Table, Array]:
    """The animals' table, and the lines of `SHEET` in it."""
    table = world._store.table_of(setup_of(world)._entity)
    return table, SHEET.lines(table)
