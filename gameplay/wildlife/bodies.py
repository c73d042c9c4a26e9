"""The portable systems: starting new animals' habits, and holding each to its element."""

import numpy as np

from gameplay.engine import api as ow
from gameplay.population.kit import Population
from gameplay.terrain.kit import Terrain
from gameplay.wildlife.body_kernels import IS_DEAD, KIND, MOOD, NEW, Z, confine
from gameplay.wildlife.habits import Roam
from gameplay.wildlife.setup import herd_table, setup_of
from replication.jit import Array

STARTED_PER_TICK = 4


class _Before:
    version = -1  # of the table
    ids: Array = np.zeros(0, np.int64)
    places: Array = np.zeros((2, 0))


def start_habits(world: ow.World, dt_s: float) -> None:
    (table, lines), room = herd_table(world), STARTED_PER_TICK
    cells = table.cells
    for row in (cells[lines.item(MOOD), : table.owned] == NEW).nonzero()[0].tolist():
        is_fit = not cells.item(lines.item(IS_DEAD), row) and cells.item(lines.item(KIND), row) >= 0
        if is_fit and (animal := world.get(table.ids.item(row))):
            animal.habits.mood = "roaming"
            animal.tasks.start(Roam())
            if not (room := room - 1):
                break


def note_animals_places(world: ow.World, dt_s: float) -> None:
    (table, lines), before = herd_table(world), world.resource(_Before)
    before.version, before.ids = table.version, table.ids[: table.owned].copy()
    before.places = table.reals[lines[:Z], : table.owned]


def confine_animals(world: ow.World, dt_s: float) -> None:
    setup, before, (table, lines) = setup_of(world), world.resource(_Before), herd_table(world)
    if not table.owned:
        return
    animals, places = world.owned(setup._entity), before.places
    if table.version != before.version:
        _, now, then = np.intersect1d(table.ids[: table.owned], before.ids, return_indices=True)
        places = table.reals[lines[:Z], : table.owned]
        places[:, now] = before.places[:, then]
    _, _, move_ticks, _ = Population.of(world)._turns(animals)
    confine(
        Terrain.of(world)._pool, table.cells, table.reals, lines, animals._row_array(), move_ticks,
        places, setup._bestiary.fly_m, dt_s,
    )  # fmt: skip
