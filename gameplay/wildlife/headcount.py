"""Who is alive in this tick, against the caps."""

import numpy as np

from gameplay.engine import api as ow
from gameplay.wildlife.body_kernels import IS_DEAD, KIND, POPULATION
from gameplay.wildlife.settings import HARD_MODES
from gameplay.wildlife.setup import herd_table, setup_of
from gameplay.wildlife.site_kernels import Caps, has_room
from replication.jit import Array

REGULAR, NIGHT = range(2)


class Headcount:
    """Births count from the moment that they are decided."""

    def __init__(self, world: ow.World, players: Array) -> None:
        setup = setup_of(world)
        self._players, self._settings = players, setup._settings
        settings, animals = setup._settings, world.all(setup._entity)
        limits = [(settings.share, settings.ceiling)]
        if world.tunables.wildlife_mode in HARD_MODES:
            limits.append((settings.hard_night_share, settings.hard_night_ceiling))
        else:
            limits.append((settings.night_share, settings.night_ceiling))
        self._most = [min(ceiling, share * players.shape[1]) for share, ceiling in limits]
        local = [
            (settings.local_cap, float(settings.local_m)),
            (settings.night_local_cap, float(settings.night_local_m)),
        ]
        (table, lines), rows = herd_table(world), animals._row_array()
        everyone = table.reals[lines[:3], : table.count].take(rows, axis=1)
        everyone[2] = table.cells[lines.item(KIND), rows]
        is_dead = table.cells[lines.item(IS_DEAD), rows] != 0
        population = np.where(is_dead, -1, table.cells[lines.item(POPULATION), rows])
        reach_m = float(settings.despawn_m), float(settings.clear_m)
        self.caps = [
            Caps(players, everyone.compress(population == n, 1), limits[n][0], *reach_m, *local[n])
            for n in (REGULAR, NIGHT)
        ]

    def is_full(self, population: int) -> bool:
        return bool(self.caps[population].live.shape[1] >= self._most[population])

    def admit(self, population: int, x: float, y: float, kind: int) -> bool:
        """Count one more, if the world cap and the shares allow it there."""
        caps = self.caps[population]
        if self.is_full(population) or not has_room(caps, x, y):
            return False
        live = np.concatenate([caps.live, [[x], [y], [kind]]], axis=1)
        self.caps[population] = Caps(caps.players, live, *caps[2:])
        return True

    def kinds_near(self, x: float, y: float) -> Array:
        """The kinds of all within the despawn radius of the player who is nearest to a point."""
        xs, ys = self._players
        if not len(xs):
            return np.zeros(0, np.int64)
        nearest = ((xs - x) ** 2 + (ys - y) ** 2).argmin()
        live = np.concatenate([caps.live for caps in self.caps], axis=1)
        squared = (live[0] - xs[nearest]) ** 2 + (live[1] - ys[nearest]) ** 2
        return np.asarray(live[2][squared <= self._settings.despawn_m**2], np.int64)
