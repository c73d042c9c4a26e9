"""One world's minds, and all that they share."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from gameplay.engine import api as ow
from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.authoring.formulas import MAX_VALUE
from gameplay.minds.entities import Persona
from gameplay.minds.execution.errand import Progress
from gameplay.minds.memory.knowledge import Knowledge
from gameplay.minds.memory.recollection import Recollection
from gameplay.minds.messages import Concern, Percept
from gameplay.minds.mind import Mind, Person
from gameplay.minds.social.bonds import Bonds
from gameplay.minds.social.measures import Tally
from gameplay.minds.state import saving, settling
from gameplay.minds.state.columns import Columns
from gameplay.minds.state.people import People
from gameplay.minds.state.places import Place, Places
from replication.naming import unknown

if TYPE_CHECKING:
    from gameplay.minds.kit import Minds

MAX_WAITING = 4096


class Society(ow.SavedResource):
    """A world's minds, as `Minds.of(world)` gives them. It has a length, and iterates over them.

    `now_s` is its clock: calendar seconds since it began, whatever time the sky is set to.
    `knowledge` is what all know, and `world` is where they live. The private members are the
    state that the kit's own stages share.
    """

    def __init__(self) -> None:
        self._is_open = False
        self._saved: Any = None

    def _open(self, world: ow.World, kit: "Minds") -> None:
        self._is_open, self.world, self._kit, self._cast = True, world, kit, kit._cast
        self.now_s = self._pulsed_s = self._upkept_s = 0.0  # the last two: when each last ran
        self._speed = 1.0
        self._is_behind = False
        self._columns = Columns(self._cast)
        self._places = Places(kit._places_in(world), self._cast)
        self._people, self._bonds, self.knowledge = People(), Bonds(), Knowledge()
        self._tally = Tally(self._cast.pursuits)
        self._facts = dict(self._cast.setting.facts)
        self._weather = dict.fromkeys(words.WEATHER, 0.0)
        self._entities: list[Any] = []
        self._names: list[str] = []
        self._secrets: list[str] = []
        self._memories: list[Recollection] = []
        self._numbers: dict[int, int] = {}  # of each living resident's mind, by its entity's id
        self._progress: dict[int, Progress] = {}
        self._percepts: deque[Percept] = deque(maxlen=MAX_WAITING)
        self._concerns: list[Concern] = []  # for the next tick to decide
        self._sounds: deque[tuple[Any, ...]] = deque(maxlen=256)
        self._counters: Counter[str] = Counter()
        settling.begin(self, self._saved)
        self._saved = None

    def to_save(self) -> Any:
        return saving.captured(self) if self._is_open else self._saved

    def from_save(self, saved: Any, world: Any) -> None:
        self._saved = saved

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[Mind]:
        return iter([Mind(self, number) for number in self._numbers.values()])

    def __getitem__(self, number: int) -> Mind:
        return Mind(self, range(len(self._entities))[number])

    def mind(self, entity: ow.Entity | None) -> Mind | None:
        """The mind of an entity, or None if it is no resident."""
        number = None if entity is None else self._numbers.get(entity.id)
        return None if number is None or not self._entities[number].alive else Mind(self, number)

    def add(self, character: str, *, home: str | None = None, name: str | None = None) -> Mind:
        """Have one more resident move in."""
        if character not in self._cast.names:
            raise ValueError(unknown("the game", "character", character, self._cast.names))
        homes = None if home is None else [self._place_number(home)]
        if homes and self._places.all[homes[0]].kind != words.HOME:
            raise ValueError(f"{home} is no home")
        characters = [self._cast.names.index(character)]
        return Mind(self, settling.move_in(self, characters, homes, name and [name])[0])

    @property
    def places(self) -> Sequence[Place]:
        """Every place, by the number that a `Step` has for it."""
        return self._places.all

    def place(self, name: str) -> Place:
        """The place of this name."""
        return self._places.all[self._place_number(name)]

    def stocks(self, place: str) -> Mapping[str, float]:
        """What a place has now."""
        amounts = self._places.stocks[:, self._place_number(place)].tolist()
        return dict(zip(self._places.rows, amounts, strict=True))

    def set_stock(self, place: str, name: str, amount: float) -> None:
        """Change what a place has."""
        _check("stock", name, self._places.rows, amount)
        self._places.stocks[self._places.rows[name], self._place_number(place)] = amount

    def set_fact(self, name: str, value: float) -> None:
        """Change one of the setting's `facts`."""
        _check("fact", name, self._facts, value)
        self._facts[name] = float(value)

    def measures(self) -> dict[str, float]:
        """`behaviour_entropy`, `social_density` and `cultural_divergence`."""
        return self._tally.measures(self._columns, self._bonds)

    def hours_spent(self) -> dict[str, float]:
        """How long all residents together have given to each action, with the walk to it."""
        return self._tally.hours()

    def number_of(self, person: Person) -> int:
        """The number by which memories and relationships name a person."""
        if isinstance(person, Mind):
            return int(person.entity.id)
        if isinstance(person, int):
            return person
        if isinstance(person, ow.Entity) and person.id in self._numbers:
            return person.id
        number = self._people.number(person)
        if number > 0 and isinstance(person, ow.Entity) and person.has_node(Persona):
            self._people.note(number, person.node(Persona).name if person.alive else "someone")
        return number

    def name_of(self, who: int) -> str:
        """The name of the person with this number."""
        mind = self._numbers.get(who)
        return self._people.names.get(who, "someone") if mind is None else self._names[mind]

    def perceive(self, percept: Percept) -> None:
        """Have a mind notice something when it next thinks."""
        self._counters["percepts_dropped"] += len(self._percepts) == MAX_WAITING
        self._percepts.append(percept)

    def _new_story(self) -> int:
        self._counters["stories"] += 1
        return self._counters["stories"]

    def _place_number(self, name: str) -> int:
        if name not in self._places.numbers:
            raise ValueError(unknown("the game", "place", name, self._places.numbers))
        return self._places.numbers[name]


def _check(kind: str, name: str, known: Mapping[str, Any], value: float) -> None:
    if name not in known:
        raise ValueError(unknown("the setting", kind, name, known))
    if not 0 <= value <= MAX_VALUE:
        raise ValueError(f"a {kind} is from 0 to {MAX_VALUE:,.0f}, not {value!r}")
