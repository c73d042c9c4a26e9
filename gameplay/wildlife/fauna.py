"""What a game asks about a world's wildlife."""

from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.senses.watchers import Watchers
from gameplay.terrain.kit import Terrain
from gameplay.wildlife.births import Birth, give_birth
from gameplay.wildlife.chunk_kernels import ID
from gameplay.wildlife.chunks import POPULATED, SpawnChunks
from gameplay.wildlife.headcount import Headcount
from gameplay.wildlife.rules import LOCATIONS, POPULATIONS
from gameplay.wildlife.scouting import Scout
from gameplay.wildlife.setup import setup_of
from replication.naming import unknown


def _index(kind: str, name: str, known: Any) -> int:
    if name not in known:
        raise ValueError(unknown("Wildlife", kind, name, known))
    return list(known).index(name)


class Fauna:
    """The wildlife of one world, as `Wildlife.of(world)` gives it. It is the server's."""

    def __init__(self, world: ow.World) -> None:
        self._world, self._setup = world, setup_of(world)

    @property
    def mode(self) -> str:
        """The mode now. A game that honours "cruel" lets no player respawn in it."""
        return str(self._world.tunables.wildlife_mode)

    @property
    def counts(self) -> dict[str, int]:
        """Totals so far: attempts by location, `periodic` attempts, `chunks populated`, and the
        animals `born`, `stored` and `restored`.
        """
        tally = SpawnChunks.of(self._world).tally
        names = *LOCATIONS, "periodic", "chunks populated", "born", "stored", "restored"
        return {name: tally[name] for name in names}

    def stored_ids(self) -> list[int]:
        """The ids of the animals that are stored now, in order."""
        return sorted(map(int, SpawnChunks.of(self._world).stored()[:, ID].tolist()))

    def is_populated(self, x: float, y: float) -> bool:
        """Whether the chunk at this point has a record, and has had its first attempts."""
        chunks = SpawnChunks.of(self._world)
        return bool(chunks.flags[chunks.at(x, y)] & POPULATED)

    def suitability(
        self, x: float, y: float, location: str = "surface", population: str = "regular"
    ) -> dict[str, float]:
        """The rules that suit this point now, with their weights after crowding."""
        watchers = Watchers.of(self._world)
        scout = Scout(self._world, Headcount(self._world, np.array([watchers.x, watchers.y])))
        number = _index("population", population, POPULATIONS)
        locations = np.array([_index("location", location, LOCATIONS)])
        if scout.find(number, locations, np.array([[[x, y, 0.5]]]), is_capped=False) is None:
            return {}
        weights = zip(
            self._setup._rulebook.names, scout.suitabilities(number).tolist(), strict=True
        )
        return {name: weight for name, weight in weights if weight}

    def spawn(
        self,
        species: str,
        at: tuple[float, ...],
        *,
        coat: str = "",
        population: str = "regular",
        leader: ow.Entity | None = None,
        auto_despawn: bool = True,
    ) -> Any:
        """Make an animal, whatever the rules and caps say. A z under the land puts it in a cave."""
        kind, ground = (
            _index("species", species, self._setup._bestiary.kinds),
            Terrain.of(self._world),
        )
        _index("population", population, POPULATIONS)
        x, y, *given = at
        land_m = float(ground.floor(x, y, 1e6))
        z = given[0] if given else land_m
        location = "cave" if ground.floor(x, y, z + 0.01) < land_m - 0.01 else "surface"
        animal = give_birth(self._world, [Birth(kind, coat, population, location, (x, y, z), 0)])[0]
        animal.creature.leader, animal.creature.auto_despawn = leader, auto_despawn
        return animal
