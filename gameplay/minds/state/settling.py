"""Residents moving in and out."""

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.entities import Persona
from gameplay.minds.memory.recollection import Recollection
from gameplay.minds.social.bonds import IS_NOTABLE
from gameplay.minds.state import saving
from gameplay.minds.state.columns import NOTHING, NOWHERE
from gameplay.population.presence import Presence
from gameplay.terrain.kit import Terrain
from replication.jit import Array

if TYPE_CHECKING:
    from gameplay.minds.society import Society

MAX_RESIDENTS = 5000
_MOST_EVER = 4 * MAX_RESIDENTS
_CUSTOM_SPREAD = 0.18
_NOTABLES = 2  # of each character that actions are aimed at, whom everyone knows


def begin(society: "Society", saved: Any) -> None:
    if saved is None:
        for fact in saving.given_facts(society):
            society.knowledge.add(*fact)
        resize(society, society.world.tunables.residents)
        society._places.fill(society._facts | society._weather)
    else:
        saving.restore(society, saved, lambda *rows: _admit(society, *rows))


def resize(society: "Society", count: int) -> None:
    """Each newcomer is of the character that is furthest below its share."""
    for mind in list(society._numbers.values())[count:]:
        society.world.despawn(society._entities[mind])
        move_out(society, mind)
    rules, columns = [each.rules for each in society._cast.characters], society._columns
    have = np.bincount(columns.character[columns.is_alive], minlength=len(rules))
    least, shares = np.array([[each.at_least, each.share] for each in rules]).T
    characters = []
    for _ in range(count - len(society)):
        pick = (have < least).argmax() if (have < least).any() else (shares / (have + 1)).argmax()
        have[pick] += 1
        characters.append(int(pick))
    if characters:
        move_in(society, characters)


def move_in(
    society: "Society", characters: list[int], homes: list[int] | None = None, names: Any = None
) -> range:
    world, places, cast, first = (
        society.world,
        society._places,
        society._cast,
        len(society._columns),
    )
    if len(society) + len(characters) > MAX_RESIDENTS or first + len(characters) > _MOST_EVER:
        raise ow.LimitExceeded(
            f"a world has at most {MAX_RESIDENTS:,} residents at once, and {_MOST_EVER:,} in all"
        )
    homes = homes or _homes(society, first, len(characters))
    names = names or _names(society, len(characters))
    x, y = places.x[homes], places.y[homes]
    (ground := Terrain.of(world)).keep(x, y, now=True)
    at = np.column_stack([x, y, ground.height(x, y)])
    entities = []
    for name, character, point in zip(names, characters, at.tolist(), strict=True):
        Persona._fields["name"].check(name, "a resident's name")
        entities.append(entity := world.spawn(society._kit._entity, at=point))
        persona = entity.node(Persona)
        persona.name, persona.character, persona.label = name, cast.names[character], name
        if entity.has_node(Presence):
            entity.node(Presence).origin = "script"
    minds = _admit(society, entities, characters, homes, names)
    for mind, home in zip(minds, homes, strict=True):
        _draw_nature(society, mind)
        society.knowledge.add(society._names[mind], "lives in", places.name(home))
        society.knowledge.add(society._names[mind], "is a", cast.names[characters[mind - first]])
    _introduce_notables(society, minds)
    return minds


def move_out(society: "Society", mind: int) -> None:
    columns, who = society._columns, society._entities[mind].id
    columns.is_alive[mind], columns.at[mind], columns.pursuit[mind] = False, NOWHERE, NOTHING
    if society._entities[mind].alive:  # it has died, and its body stays
        persona = society._entities[mind].node(Persona)
        persona.doing, persona.label = "", persona.name
    society._people.note(who, society._names[mind])
    society._progress.pop(mind, None)
    society._memories[mind] = Recollection(society._kit._memories)
    del society._numbers[who]


def _homes(society: "Society", first: int, count: int) -> list[int]:
    """The districts take turns."""
    places = society._places
    homes = places.of_kind[words.HOME].tolist()
    streets = [[n for n in homes if places.all[n].district == it] for it in places.districts]
    turns = [n for turn in itertools.zip_longest(*streets) for n in turn if n is not None]
    return [turns[n % len(turns)] for n in range(first, first + count)]


def _names(society: "Society", count: int) -> list[str]:
    setting, rng, taken = society._cast.setting, society.world.rng, set(society._names)
    firsts, lasts, names = setting.first_names, setting.last_names, []
    for _ in range(count):
        for _ in range(20):
            name = f"{firsts[rng.integers(len(firsts))]} {lasts[rng.integers(len(lasts))]}"
            if name not in taken:
                break
        taken.add(name)
        names.append(name)
    return names


def _admit(
    society: "Society", entities: list[Any], characters: Any, homes: Any, names: list[str]
) -> range:
    """Give each a place in every column, with what its character starts with."""
    columns, places, cast = society._columns, society._places, society._cast
    minds = range(len(columns), len(columns) + len(entities))
    new = slice(minds.start, minds.stop)
    columns.grow(len(entities))
    society._bonds.grow(len(entities))
    society._entities += entities
    society._names += names
    society._secrets += [""] * len(entities)
    society._memories += [Recollection(society._kit._memories) for _ in entities]
    society._numbers |= {entity.id: mind for entity, mind in zip(entities, minds, strict=True)}
    columns.ids[new], columns.character[new] = [entity.id for entity in entities], characters
    columns.at[new] = columns.haunts[1, new] = homes
    columns.x[new], columns.y[new] = places.x[homes], places.y[homes]
    columns.district[new] = [places.districts.index(places.all[n].district) for n in homes]
    for kind, slots in cast.layout.kinds.items():
        if kind != words.HOME and len(known := _nearest(society, kind, homes)):
            columns.haunts[slots, new][: len(known)] = known[: slots.stop - slots.start]
            np.add.at(places.locals, known[0], 1)
    np.add.at(places.locals, homes, 1)
    for mind, character in zip(minds, characters, strict=True):
        rules = cast.characters[character].rules
        for name, value in (
            rules.belongings | {n: it.start for n, it in rules.needs.items()}
        ).items():
            columns.values[cast.layout.own[name], mind] = value
    return minds


def _nearest(society: "Society", kind: str, homes: list[int]) -> Array:
    """For each home a column of the places of a kind, the nearest first."""
    places = society._places
    numbers = places.of_kind[kind]
    dx, dy = places.x[numbers, None] - places.x[homes], places.y[numbers, None] - places.y[homes]
    nearest: Array = numbers[np.hypot(dx, dy).argsort(0, kind="stable")]
    return nearest


def _draw_nature(society: "Society", mind: int) -> None:
    rng, values = society.world.rng, society._columns.values[:, mind]
    rules = society._cast.characters[society._columns.character[mind]].rules
    traits = rng.normal([getattr(rules.traits, name) for name in words.TRAITS], rules.spread)
    customs = rng.normal(0.5, _CUSTOM_SPREAD, len(words.CUSTOMS))
    values[: words.METABOLISM] = np.concatenate([traits, customs]).clip(0, 1)
    values[words.METABOLISM] = min(max(rng.normal(1, rules.spread), 0.6), 1.4)
    needs = values[society._cast.layout.need_rows]
    needs[:] = (needs * (1 + rules.spread * rng.uniform(-4, 4, len(needs)))).clip(0, 1)
    if rules.secrets:
        society._secrets[mind] = rules.secrets[rng.integers(len(rules.secrets))]


def _introduce_notables(society: "Society", newcomers: range) -> None:
    columns, cast = society._columns, society._cast
    for character in (n for n, name in enumerate(cast.names) if name in cast.layout.groups):
        notables = ((columns.character == character) & columns.is_alive).nonzero()[0]
        is_new = len(notables) and notables[-1] >= newcomers.start
        for mind in society._numbers.values() if is_new else newcomers:
            dx, dy = columns.x[notables] - columns.x[mind], columns.y[notables] - columns.y[mind]
            for other in notables[np.hypot(dx, dy).argsort(kind="stable")[:_NOTABLES]].tolist():
                if other != mind:
                    who = society._entities[other].id
                    society._bonds.bond(mind, who, society.now_s)[IS_NOTABLE] = 1
