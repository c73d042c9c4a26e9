"""The kit that fills the land around the players with animals."""

import os
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from gameplay.damage.health import Hurt
from gameplay.damage.kit import Damage
from gameplay.engine import api as ow
from gameplay.navigation.kit import Navigation
from gameplay.population.kit import Population
from gameplay.senses.disturbances import Disturbance
from gameplay.senses.watchers import Watchers
from gameplay.terrain.ground import open_ground
from gameplay.terrain.kit import Terrain
from gameplay.wildlife import bodies, noticing
from gameplay.wildlife.animal import Animal, FadingAnimal
from gameplay.wildlife.body_kernels import Herd, Instincts, confine, find_abandoned, notice
from gameplay.wildlife.chunk_kernels import Shelves, chunks_in_turn, count_stored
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
from gameplay.wildlife.scouting import terms_of
from gameplay.wildlife.settings import ENVIRONMENTS, MODES, read_settings
from gameplay.wildlife.setup import Setup, setup_of
from gameplay.wildlife.site_kernels import Caps, count_live, has_room, scout
from gameplay.wildlife.species import DATA, Bestiary
from gameplay.wildlife.storing import identify
from replication.naming import unknown

File: TypeAlias = str | Path


def _files(given: File | Iterable[File]) -> list[File]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


class Wildlife(Setup):
    """Spawns animals around the players, stores those that they leave, and gives them habits.

    `species` is the table of spawn rules, which `mods` (more tables) and `rules` add to. `animals`
    are tables of bodies and habits. Any other keyword is a setting, and wins over the TOML or
    YAML file `settings`.
    """

    is_sole = True

    def __init__(
        self,
        *,
        mode: str = "survival",
        environment: str = "living",
        species: File | None = DATA / "species.csv",
        mods: File | Iterable[File] = (),
        rules: Iterable[SpawnRule] = (),
        animals: File | Iterable[File] = (),
        entity: type[Animal] = Animal,
        settings: File | None = None,
        **values: Any,
    ) -> None:
        for kind, name, known in (
            ("mode", mode, MODES),
            ("environment", environment, ENVIRONMENTS),
        ):
            if name not in known:
                raise ow.DeclarationError(unknown("Wildlife", kind, name, known))
        if not (isinstance(entity, type) and issubclass(entity, Animal)):
            raise ow.DeclarationError(
                f"Wildlife: entity takes a subclass of Animal, not {entity!r}"
            )
        self._mode, self._environment, self._entity = mode, environment, entity
        self._settings = read_settings(settings, values)
        self._bestiary = Bestiary(_files(animals), self._settings.hunt_m)
        self._rulebook = Rulebook([*_files(species or ()), *_files(mods)], rules, self._bestiary)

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
        Watchers.warm_up()
        ground, bestiary = open_ground(), self._bestiary
        ground.ray((0, 0, 1), (1, 1, ground.floor(1, 1, 1)))
        real, whole, mask = np.zeros(0), np.zeros(0, np.int64), np.zeros(0, np.bool_)
        table, links = np.zeros((3, 0)), np.zeros(0, np.int32)
        shelves, caps = (
            Shelves(links, links, table, 0, 0, 1.0),
            Caps(table, table, 0, 0.0, 0.0, 0, 0.0),
        )
        sky = SimpleNamespace(level=0, intensity=0, season="summer")
        terms, tries = terms_of(ground, (0, 0), self._settings, sky), np.zeros((0, 0, 3))
        scout(ground.pool, terms, caps, shelves, table, mask, 0, False, whole, tries, 0, real, real)
        count_live(table, 0.0, 0.0, 0.0)
        count_stored(shelves, 0, 0.0, 0.0, 0.0)
        has_room(caps, 0.0, 0.0)
        chunks_in_turn(ground.pool, shelves, table, 0.0, False, whole, 1, whole)
        herd = Herd(real, real, real, whole, whole, mask)
        confine(ground.pool, table.astype(np.int64), table, whole, whole, whole, table, real, 0.0)
        find_abandoned(whole, table, whole, 0, 1, table, 0.0, whole)
        instincts = Instincts(bestiary.flee_m, bestiary.attack_m, real, mask)
        found = np.zeros((0, 3), np.int64)
        notice(herd, whole, whole, mask, mask, mask, instincts, 1.0, np.zeros((0, 5)), found)


def animals_born(world: ow.World) -> int:
    return Fauna(world).counts["born"]


def animals_live(world: ow.World) -> int:
    return int(np.count_nonzero(~np.asarray(world.all(setup_of(world)._entity).health.is_dead)))


def animals_stored(world: ow.World) -> int:
    return len(Fauna(world).stored_ids())


def no_animal_is_both_live_and_stored(world: ow.World) -> bool:
    ids = [*Fauna(world).stored_ids(), *world.all(setup_of(world)._entity).ids.tolist()]
    return len(ids) == len(set(ids))
