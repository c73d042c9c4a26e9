"""The kit that fills the land around the players with animals."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gameplay.damage.health import Hurt
from gameplay.damage.kit import Damage
from gameplay.datafiles import DataFile
from gameplay.engine import api as ow
from gameplay.engine.declaring import several
from gameplay.navigation.kit import Navigation
from gameplay.parts.arguments import subclass
from gameplay.population.kit import Population
from gameplay.senses.disturbances import Disturbance
from gameplay.terrain.kit import Terrain
from gameplay.wildlife import bodies, noticing
from gameplay.wildlife.animal import Animal, FadingAnimal
from gameplay.wildlife.chunks import MAX_CHUNKS, SpawnChunks, chunks_across
from gameplay.wildlife.fauna import Fauna
from gameplay.wildlife.habits import (
    Bolt,
    Hunt,
    Maul,
    Provoke,
    Quarries,
    Roam,
    Startle,
    give_chase,
    take_fright,
)
from gameplay.wildlife.passes import spawn_wildlife
from gameplay.wildlife.rules import Rulebook, SpawnRule
from gameplay.wildlife.settings import ENVIRONMENTS, MODES, read_settings
from gameplay.wildlife.setup import Setup, setup_of
from gameplay.wildlife.species import DATA, Bestiary
from gameplay.wildlife.storing import identify
from gameplay.wildlife.warming import compile_kernels
from replication.naming import unknown


class Wildlife(Setup):
    """Spawns animals around the players, stores those that they leave, and gives them habits.

    `species` is the table of spawn rules, which `mods` (more tables) and `rules` add to. `animals`
    are tables of bodies and habits. Any other keyword is a setting, and wins over the TOML or
    YAML file `settings`.
    """

    is_sole = True
    SPECIES = DATA / "species.csv"

    def __init__(
        self,
        *,
        mode: str = "survival",
        environment: str = "living",
        species: DataFile | None = SPECIES,
        mods: DataFile | Iterable[DataFile] = (),
        rules: Iterable[SpawnRule] = (),
        animals: DataFile | Iterable[DataFile] = (),
        entity: type[Animal] = Animal,
        settings: DataFile | None = None,
        **values: Any,
    ) -> None:
        for kind, name, known in (
            ("mode", mode, MODES),
            ("environment", environment, ENVIRONMENTS),
        ):
            if name not in known:
                raise ow.DeclarationError(unknown("Wildlife", kind, name, known))
        self._mode, self._environment = mode, environment
        self._entity = subclass(entity, Animal, "entity")
        self._settings = read_settings(settings, values)
        self._bestiary = Bestiary(several(animals), self._settings.hunt_m)
        self._rulebook = Rulebook([*several(species or ()), *several(mods)], rules, self._bestiary)

    @classmethod
    def of(cls, world: ow.World) -> Fauna:
        """The wildlife of a world."""
        return Fauna(world)

    def install(self, game: ow.Game) -> None:
        """Declare the animals, their tasks and systems, and the two tunables."""
        columns, rows = chunks_across(game.size_m, self._settings.chunk_m)
        if columns * rows > MAX_CHUNKS:
            raise ow.DeclarationError(
                f"Wildlife: a world can have {MAX_CHUNKS:,} chunks, and this has "
                f"{columns * rows:,}; raise chunk_m"
            )
        for needed in (Population, Damage, Navigation):
            game.need(needed)
        damage = game.need(Damage)
        damage.add_step("hunting", noticing.call_it_hunting, after=next(iter(damage.steps)))

        class WildlifeTunables(ow.Tunables):
            wildlife_mode = ow.Enum(*MODES, default=self._mode)
            wildlife_environment = ow.Enum(*ENVIRONMENTS, default=self._environment)

        game.declare(
            entities=[self._entity, FadingAnimal],
            tasks=[Roam, Bolt, Hunt, Maul],
            tunables=WildlifeTunables,
            resources=[SpawnChunks, Quarries],
        )
        game.on_start(self._begin)
        game.on_load(self._begin)
        game.system(ow.Phase.SENSE)(spawn_wildlife)
        game.system(ow.Phase.SENSE, every_s=noticing.LOOK_EVERY_S)(noticing.alert_animals)
        game.system(ow.Phase.SENSE, portable=True)(bodies.start_habits)
        game.system(ow.Phase.PRE_PHYSICS, before="move_tasks", portable=True)(
            bodies.note_animals_places
        )
        game.system(ow.Phase.PRE_PHYSICS, after="move_tasks", portable=True)(bodies.confine_animals)
        game.on_message(Startle, portable=True)(take_fright)
        game.on_message(Provoke, portable=True)(give_chase)
        game.on_event(Disturbance)(noticing.hear_disturbance)
        game.on_event(Hurt)(noticing.answer_blow)
        for metric in (animals_born, animals_live, animals_stored):
            game.metric(metric)
        game.invariant(no_animal_is_both_live_and_stored)

    def _begin(self, world: ow.World) -> None:
        districts = Terrain.of(world).manifest.districts
        for name in set(self._settings.barren_districts) - set(districts):
            raise ow.DeclarationError(
                f"Wildlife: {unknown('the land', 'district', name, districts)}"
            )
        SpawnChunks.of(world)
        identify(world)

    def warm_up(self) -> None:
        """Compile the kernels."""
        compile_kernels(self._settings, self._bestiary)


def animals_born(world: ow.World) -> int:
    return Fauna(world).counts["born"]


def animals_live(world: ow.World) -> int:
    return int(np.count_nonzero(~np.asarray(world.all(setup_of(world)._entity).health.is_dead)))


def animals_stored(world: ow.World) -> int:
    return len(Fauna(world).stored_ids())


def no_animal_is_both_live_and_stored(world: ow.World) -> bool:
    ids = [*Fauna(world).stored_ids(), *world.all(setup_of(world)._entity).ids.tolist()]
    return len(ids) == len(set(ids))
