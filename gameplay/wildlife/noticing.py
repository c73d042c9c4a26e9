"""The server sees and hears for every animal, wherever its authority is, and tells it."""

from typing import Any

import numpy as np

from gameplay.damage.chain import Blow
from gameplay.damage.health import Health, Hurt
from gameplay.engine import api as ow
from gameplay.parts.ticks import game_tick, ticks_in
from gameplay.population.kit import Population
from gameplay.senses.disturbances import Disturbance
from gameplay.senses.watchers import Watchers
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain
from gameplay.wildlife.animal import Animal
from gameplay.wildlife.body_kernels import (
    APART_M,
    ATTACK,
    IS_DEAD,
    KIND,
    MEDIUM,
    MOOD,
    RUN_FROM_NOISE,
    Herd,
    Instincts,
    Z,
    notice,
)
from gameplay.wildlife.habits import Provoke, Quarries, Startle, body_of, species_of
from gameplay.wildlife.setup import herd_table, setup_of
from replication.jit import plain

LOOK_EVERY_S = 0.2
TOLD_PER_LOOK = 12
MAX_NOISES = 64
_NOISE_S = 1.0  # long enough for all who hear it to be told
_TOLD_S = 1.0  # long enough for a holder's answer to come back
_QUIET_KINDS = ("theft",)
_NERVE = 0.3  # the share of its health under which even a fighter runs


def alert_animals(world: ow.World, dt_s: float) -> None:
    setup, state, now_s = setup_of(world), world.resource(Quarries), world.time_s
    _forget(state, now_s)
    if not len(animals := world.all(setup._entity)):
        return
    # `is_due` is for systems that run in every tick, so here each has its turn among the looks.
    ticks = ticks_in(world, dt_s)
    looks = np.maximum(Population.of(world).periods(animals) // ticks, 1)
    is_due = (animals.ids + game_tick(world) // ticks) % looks == 0
    is_due &= np.asarray(animals.presence.active)
    if not (state.noises or is_due.any()):
        return
    bestiary, watchers, urges = setup._bestiary, Watchers.of(world), animals.habits.urges
    (table, lines), rows = herd_table(world), animals._row_array()
    cells = table.cells[lines[: MOOD + 1], : table.count].take(rows, axis=1)
    x, y, z = cells[: Z + 1].view(np.float64)
    herd = Herd(
        np.concatenate([x, watchers.x]),
        np.concatenate([y, watchers.y]),
        z,
        np.concatenate([np.maximum(cells[KIND], 0), np.full(len(watchers), bestiary.player)]),
        cells[MEDIUM],
        cells[IS_DEAD] != 0,
    )
    sky, found = Sky.of(world), np.empty((len(animals), 3), np.int64)
    count = notice(
        herd,
        herd.x.argsort(),
        cells[MOOD],
        is_due,
        (plain(urges.bold_s) <= now_s) & (world.tunables.wildlife_mode != "harmless"),
        plain(urges.hungry_s) <= now_s,
        Instincts(bestiary.flee_m, bestiary.attack_m, bestiary.widest_m, bestiary.is_hunter),
        (0.7 + 0.3 * sky.intensity) * (1 - 0.5 * sky.fog),
        np.array(state.noises, np.float64).reshape(-1, 5),
        found,
    )
    ids, room = animals.ids, TOLD_PER_LOOK
    for row, what, other in found[:count].tolist():
        if ids.item(row) in state.told_s:
            continue
        state.told_s[ids.item(row)] = now_s + _TOLD_S
        if what == RUN_FROM_NOISE:
            x, y, *_ = state.noises[other]
            world.send(animals[row], Startle(x=x, y=y))
        elif other < len(ids):
            _react(world, animals[row], animals[other], what == ATTACK)
        elif (avatar := watchers.sessions[other - len(ids)].avatar) is not None:
            _react(world, animals[row], avatar, what == ATTACK)
        if not (room := room - 1):
            break


def _forget(state: Quarries, now_s: float) -> None:
    for animal_id in [key for key, until_s in state.told_s.items() if until_s <= now_s]:
        del state.told_s[animal_id]
    for animal_id in [key for key, quarry in state.by_hunter.items() if quarry[1] < now_s]:
        del state.by_hunter[animal_id]
    while state.noises and state.noises[0][4] <= now_s:
        del state.noises[0]


def _react(world: ow.World, animal: Any, other: Any, attacks: bool) -> None:
    """Nothing is noticed through a wall, or between a cave and the land over it."""
    if not other.has_node(ow.Transform):
        return
    here, there = _eyes(world, animal), _eyes(world, other)
    is_apart = animal.creature.medium == "cave" and abs(here[2] - there[2]) > APART_M
    if is_apart or Terrain.of(world).ray(here, there) < 1:
        return
    if not attacks:
        world.send(animal, Startle(x=other.transform.x, y=other.transform.y))
    elif _can_be_hunted(other):
        _set_on(world, animal, other)


def _eyes(world: ow.World, entity: Any) -> tuple[float, float, float]:
    x, y, z = body_of(world, entity)
    return x, y, z + 0.4


def _can_be_hunted(entity: Any) -> bool:
    return bool(entity.has_node(Health) and not entity.node(Health).is_dead)


def _set_on(world: ow.World, animal: Any, target: Any) -> None:
    quarries = world.resource(Quarries).by_hunter
    bite_s = quarries.get(animal.id, (0, 0.0, 0.0))[2]
    quarries[animal.id] = target.id, world.time_s + setup_of(world)._settings.chase_s, bite_s
    world.send(animal, Provoke(target=target))


def hear_disturbance(world: ow.World, event: Disturbance) -> None:
    if event.kind not in _QUIET_KINDS:
        noises, radius_m = world.resource(Quarries).noises, event.heard_m or event.seen_m
        is_wild = isinstance(event.by, Animal)
        noises.append((event.x, event.y, radius_m, float(is_wild), world.time_s + _NOISE_S))
        del noises[:-MAX_NOISES]


def call_it_hunting(world: ow.World, blow: Blow) -> None:
    """An animal is nobody's property, so to hurt one is no crime. Its herd still hears it."""
    if isinstance(blow.victim, Animal):
        blow.crime = "hunt"


def answer_blow(world: ow.World, event: Hurt) -> None:
    """One that can bite fights back while it is strong, even in the mode `harmless`."""
    animal: Any = event.victim
    attacker: Any = event.by
    if not isinstance(animal, Animal) or animal.health.points <= 0:
        return
    is_placed = attacker not in (None, animal) and attacker.has_node(ow.Transform)
    is_strong = (
        species_of(world, animal).bite and animal.health.points > _NERVE * animal.health.full
    )
    state = world.resource(Quarries)
    state.told_s[animal.id] = world.time_s + _NOISE_S + _TOLD_S  # or the blow's own noise routs it
    if not (is_placed and is_strong and _can_be_hunted(attacker)):
        source = (attacker if is_placed else animal).transform
        world.send(animal, Startle(x=source.x, y=source.y))
    elif animal.habits.mood != "hunting" or state.by_hunter.get(animal.id, [0])[0] != attacker.id:
        _set_on(world, animal, attacker)
