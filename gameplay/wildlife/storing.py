"""Putting away the animals that players have left behind, and bringing them back."""

import functools
import logging
import zlib
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.parts.ticks import game_tick, ticks_in
from gameplay.senses.watchers import Watchers
from gameplay.wildlife.animal import UNKNOWN, FadingAnimal
from gameplay.wildlife.body_kernels import KIND, find_abandoned
from gameplay.wildlife.chunk_kernels import READY_S
from gameplay.wildlife.chunks import SpawnChunks
from gameplay.wildlife.rules import POPULATIONS
from gameplay.wildlife.setup import herd_table, setup_of
from netcore.messages import pack
from replication.naming import unknown

log = logging.getLogger("overworld")

_APPEARANCE = ("species", "coat", "color", "length_m", "width_m")
_NOT_KEPT = ("creature.kind", "presence.attention.")
_OF_TASKS = ("tasks.", "habits.mood")
_SEEN_WITHIN = 1.5  # times a player's view


class _TaskMark:
    """Trees name tasks, fields and channels by number, so they fit only a game with this mark."""

    value = 0

    @classmethod
    def of(cls, world: ow.World) -> int:
        if not (mark := world.resource(cls)).value:
            channels = world._store.tasks.lanes[herd_table(world)[0].layout.index].channels
            mark.value = 1 + zlib.crc32(pack([world._store.schema.tasks, channels, world.tick_hz]))
        return mark.value


@functools.cache
def _kept(paths: tuple[str, ...]) -> list[str]:
    return [path for path in paths if not path.startswith(_NOT_KEPT)]


def store_abandoned(world: ow.World) -> None:
    settings, watchers, (table, lines) = (
        setup_of(world)._settings,
        Watchers.of(world),
        herd_table(world),
    )
    period, ids = ticks_in(world, settings.despawn_s), table.ids[: table.count]
    rows = np.empty(len(ids), np.int64)
    turn, far_m = game_tick(world) % period, float(settings.despawn_m)
    count = find_abandoned(ids, table.reals, lines, turn, period, watchers._sorted, far_m, rows)
    for animal_id in ids[rows[:count]].tolist() if count else ():
        animal = world.get(animal_id)
        if animal is None or not animal.creature.auto_despawn or animal.controller_id:
            continue
        at = animal.transform
        is_seen = watchers.beyond_view_m(at.x, at.y, _SEEN_WITHIN).item() < 0
        if not animal.health.is_dead:
            _store(world, animal, is_seen or bool(watchers._spectators))
        elif not is_seen:
            world.despawn(animal)


def _store(world: ow.World, animal: Any, is_seen: bool) -> None:
    fade_s, record = setup_of(world)._settings.fade_s, world.store(animal)
    fields = record["fields"] = {it: record["fields"][it] for it in _kept(tuple(record["fields"]))}
    record["tasks"] = _TaskMark.of(world)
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
    if world._store.table_of(FadingAnimal).owned and len(fading := world.owned(FadingAnimal)):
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
        if record.pop("tasks", None) != _TaskMark.of(world):
            fields = record["fields"].items()
            record["fields"] = {path: it for path, it in fields if not path.startswith(_OF_TASKS)}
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
    setup, (table, lines) = setup_of(world), herd_table(world)
    kinds = setup._bestiary.kinds
    for row in (table.cells[lines.item(KIND), : table.owned] == UNKNOWN).nonzero()[0].tolist():
        if animal := world.get(table.ids.item(row)):
            if (species := animal.appearance.species) in kinds:
                animal.creature.kind = kinds[species]
            else:
                cause = unknown("the game", "species", species, kinds)
                log.warning("%s %d is despawned: %s", animal.type_name, animal.id, cause)
                world.despawn(animal)
