"""Putting away the animals that players have left behind, and bringing them back."""

import functools
import logging
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.population.census import game_tick
from gameplay.senses.watchers import Watchers
from gameplay.wildlife.animal import UNKNOWN, FadingAnimal
from gameplay.wildlife.chunk_kernels import READY_S
from gameplay.wildlife.chunks import SpawnChunks
from gameplay.wildlife.rules import POPULATIONS
from gameplay.wildlife.setup import setup_of, ticks_in
from replication.naming import unknown

log = logging.getLogger("overworld")

_APPEARANCE = ("species", "coat", "color", "length_m", "width_m")
# A task's place in a record would not outlast a change to the game, so each starts afresh.
_NOT_KEPT = ("tasks.", "habits.mood", "creature.kind", "presence.attention.")
_SEEN_WITHIN = 1.5  # times a player's view


@functools.cache
def _kept(paths: tuple[str, ...]) -> list[str]:
    return [path for path in paths if not path.startswith(_NOT_KEPT)]


def store_abandoned(world: ow.World) -> None:
    setup, watchers = setup_of(world), Watchers.of(world)
    animals, period = world.all(setup._entity), ticks_in(world, setup._settings.despawn_s)
    if not len(rows := np.flatnonzero(animals.ids % period == game_tick(world) % period)):
        return
    due = animals[rows]
    x, y = np.asarray(due.transform.x), np.asarray(due.transform.y)
    if not (is_far := watchers.nearest(x, y)[1] > setup._settings.despawn_m).any():
        return
    is_far &= np.asarray(due.creature.auto_despawn) & (due.controller_id == 0)
    is_seen = watchers.beyond_view_m(x, y, _SEEN_WITHIN) < 0
    for animal, seen in zip(list(due[is_far]), is_seen[is_far].tolist(), strict=True):
        if animal.health.is_dead:
            if not seen:
                world.despawn(animal)
        else:
            _store(world, animal, seen or bool(world.spectators))


def _store(world: ow.World, animal: Any, is_seen: bool) -> None:
    fade_s, record = setup_of(world)._settings.fade_s, world.store(animal)
    fields = record["fields"] = {it: record["fields"][it] for it in _kept(tuple(record["fields"]))}
    x, y, z = (fields[f"transform.{axis}"] for axis in "xyz")
    population = POPULATIONS.index(animal.creature.population)
    chunks = SpawnChunks.of(world)
    chunks.shelve((x, y, population, record["id"], world.time_s + fade_s), record, world.time_s)
    chunks.tally["stored"] += 1
    if is_seen and fade_s:
        world.spawn(
            FadingAnimal,
            at=(x, y, z),
            transform={"heading": fields["transform.heading"]},
            appearance={name: fields[f"appearance.{name}"] for name in _APPEARANCE},
            fade={"animal_id": record["id"]},
        )


def fade(world: ow.World, dt_s: float) -> None:
    if len(fading := world.owned(FadingAnimal)):
        fading.fade.opacity = opacity = (
            fading.fade.opacity - dt_s / setup_of(world)._settings.fade_s
        )
        world.despawn(fading[opacity < 1e-9])


def restore(world: ow.World, chunk: int) -> int:
    """Bring back those of a chunk that have finished fading, and say how many there were."""
    chunks, setup, count = SpawnChunks.of(world), setup_of(world), 0
    for entry in chunks.entries_in(chunk):
        if chunks.shelves.entries[entry, READY_S] > world.time_s + 1e-9:
            continue
        record = chunks.record_of(entry)
        record["type"] = setup._entity.__name__
        species = record["fields"].get("appearance.species")
        try:
            if species not in setup._bestiary.kinds:
                raise ValueError(unknown("the game", "species", species, setup._bestiary.kinds))
            record["fields"]["creature.kind"] = setup._bestiary.kinds[species]
            _restore_what_fits(world, record)
        except ow.LimitExceeded:
            break  # it waits for room in the world
        except (TypeError, ValueError) as error:
            log.warning("The stored %s %d is left out: %s", species, record["id"], error)
        chunks.take_out(entry)
        count += 1
    chunks.tally["restored"] += count
    return count


def _restore_what_fits(world: ow.World, record: dict[str, Any]) -> None:
    """As in a save, a field that the game no longer has is left out."""
    try:
        world.restore(record)
    except ValueError:
        known = world.store(world.spawn(record["type"]))["fields"]
        fields = {path: value for path, value in record["fields"].items() if path in known}
        world.restore(record | {"fields": fields})


def identify(world: ow.World) -> None:
    """Find the species of those that came from a save, or from a game's own `world.spawn`."""
    setup = setup_of(world)
    animals, kinds = world.owned(setup._entity), setup._bestiary.kinds
    if (is_unknown := animals.creature.kind == UNKNOWN).any():
        for animal in list(animals[is_unknown]):
            if (species := animal.appearance.species) in kinds:
                animal.creature.kind = kinds[species]
            else:
                cause = unknown("the game", "species", species, kinds)
                log.warning("%s %d is despawned: %s", animal.type_name, animal.id, cause)
                world.despawn(animal)
