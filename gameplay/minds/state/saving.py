"""A society as plain data. If the files have changed since, what has a name is still found."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.execution.errand import Progress
from gameplay.minds.memory.knowledge import Fact
from gameplay.minds.messages import Concern, Percept
from gameplay.minds.state.columns import NOWHERE

if TYPE_CHECKING:
    from gameplay.minds.society import Society

FORMAT_VERSION = 1
_PLAIN = ("pulsed_s", "upkept_s", "speed", "is_behind", "weather", "secrets")
_OF_PLACES = ("stocks", "locals", "crowd", "meeting_s", "passing", "hazards")


def given_facts(society: "Society") -> list[Fact]:
    """The common knowledge that comes from the setting and the places."""
    districts = [(place.name, "is in", place.district) for place in society._places.all]
    return [*society._cast.setting.knowledge, *districts]


def captured(society: "Society") -> dict[str, Any]:
    places = society._places
    return {name: getattr(society, f"_{name}") for name in _PLAIN} | {
        "now_s": society.now_s,
        "version": FORMAT_VERSION,
        "signature": society._cast.signature,
        "place_names": list(places.numbers),
        "places": {name: getattr(places, name) for name in _OF_PLACES},
        "entities": [each if each.alive else None for each in society._entities],
        "names": society._names,
        "other_names": society._people.names,
        "columns": society._columns.arrays(),
        "bonds": [society._bonds.who, society._bonds.table],
        "memories": [each.to_save() for each in society._memories],
        "knowledge": [list(fact) for fact in society.knowledge.about()],
        "unlearned": [list(it) for it in given_facts(society) if it not in society.knowledge],
        "facts": society._facts,
        "tally": [society._tally.total_s, society._tally.hourly_s],
        "progress": {mind: each.to_save() for mind, each in society._progress.items()},
        "percepts": [list(each) for each in society._percepts],
        "concerns": [list(each) for each in society._concerns],
        "sounds": list(society._sounds),
        "counters": society._counters,
    }


def restore(society: "Society", saved: dict[str, Any], admit: Callable[..., object]) -> None:
    if saved["version"] != FORMAT_VERSION:
        raise ValueError(f"the minds are in format {saved['version']}, not {FORMAT_VERSION}")
    cast, places, old = society._cast, society._places, saved["columns"]
    was_named = saved["signature"][2]
    commonest = max(range(len(cast.names)), key=lambda n: cast.characters[n].rules.share)
    characters = [
        cast.names.index(name) if (name := was_named[each]) in cast.names else commonest
        for each in old["character"].tolist()
    ]
    all_homes = places.of_kind[words.HOME].tolist()
    homes = [places.numbers.get(saved["place_names"][n]) for n in old["haunts"][1].tolist()]
    homes = [it if it in all_homes else all_homes[n % len(all_homes)] for n, it in enumerate(homes)]
    entities = [it or _Departed(n) for it, n in zip(saved["entities"], old["ids"], strict=True)]
    admit(entities, characters, homes, saved["names"])
    society.now_s = saved["now_s"]
    for name in _PLAIN:
        setattr(society, f"_{name}", saved[name])
    society._numbers = {who: n for who, n in society._numbers.items() if old["is_alive"][n]}
    society._people.names = saved["other_names"]
    society._bonds.restore(*saved["bonds"])
    for memory, packed in zip(society._memories, saved["memories"], strict=True):
        memory.from_save(packed)
    unlearned = set(map(tuple, saved.get("unlearned", ())))
    for fact in (*saved["knowledge"], *(it for it in given_facts(society) if it not in unlearned)):
        society.knowledge.add(*fact)
    society._facts |= {name: it for name, it in saved["facts"].items() if name in society._facts}
    society._percepts.extend(map(Percept._make, saved["percepts"]))
    society._sounds.extend(saved["sounds"])
    society._counters.update(saved["counters"])
    if saved["signature"] == cast.signature and saved["place_names"] == list(places.numbers):
        vars(society._columns).update(old)
        vars(places).update(saved["places"])
        society._tally.total_s, society._tally.hourly_s = saved["tally"]
        society._concerns = list(map(Concern._make, saved.get("concerns", ())))
        society._progress = {n: Progress.from_save(it) for n, it in saved["progress"].items()}
    else:
        _restore_by_name(society, saved)


def _restore_by_name(society: "Society", saved: dict[str, Any]) -> None:
    """Plans are dropped, and everyone chooses afresh."""
    columns, places, own = society._columns, society._places, society._cast.layout.own
    columns.is_alive, columns.at[:] = saved["columns"]["is_alive"], NOWHERE
    for name, values in zip(saved["signature"][0], saved["columns"]["values"], strict=True):
        if name in own:
            columns.values[own[name]] = values
    places.fill(society._facts | society._weather)
    for stock, amounts in zip(saved["signature"][1], saved["places"]["stocks"], strict=True):
        for place, amount in zip(saved["place_names"], amounts, strict=False):
            if stock in places.rows and place in places.numbers:
                places.stocks[places.rows[stock], places.numbers[place]] = amount


class _Departed:
    """Stands for a resident whose entity did not come back."""

    alive = False

    def __init__(self, id: int) -> None:
        self.id = int(id)
