"""One world's minds, and all that they share."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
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
    """

    def __init__(self) -> None:
        self.is_open = False
        self._saved: Any = None

    def open(self, world: ow.World, kit: "Minds") -> None:
        self.is_open, self.world, self.kit, self.cast = True, world, kit, kit.cast
        self.now_s = self.pulsed_s = self.upkept_s = 0.0  # the last two: when each last ran
        self.speed = 1.0
        self.is_behind = False
        self.columns = Columns(self.cast)
        self.places = Places(kit.places_in(world), self.cast)
        self.people, self.bonds, self.knowledge = People(), Bonds(), Knowledge()
        self.tally = Tally(self.cast.pursuits)
        self.facts = dict(self.cast.setting.facts)
        self.weather = dict.fromkeys(words.WEATHER, 0.0)
        self.entities: list[Any] = []
        self.names: list[str] = []
        self.secrets: list[str] = []
        self.memories: list[Recollection] = []
        self.numbers: dict[int, int] = {}  # of each living resident's mind, by its entity's id
        self.progress: dict[int, Progress] = {}
        self.percepts: deque[Percept] = deque(maxlen=MAX_WAITING)
        self.concerns: list[Concern] = []  # for the next tick to decide
        self.sounds: deque[tuple[Any, ...]] = deque(maxlen=256)
        self.counters: Counter[str] = Counter()
        settling.begin(self, self._saved)
        self._saved = None

    def to_save(self) -> Any:
        return saving.captured(self) if self.is_open else self._saved

    def from_save(self, saved: Any, world: Any) -> None:
        self._saved = saved

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Mind]:
        return iter([Mind(self, number) for number in self.numbers.values()])

    def __getitem__(self, number: int) -> Mind:
        return Mind(self, range(len(self.entities))[number])

    def mind(self, entity: ow.Entity | None) -> Mind | None:
        """The mind of an entity, or None if it is no resident."""
        number = None if entity is None else self.numbers.get(entity.id)
        return None if number is None or not self.entities[number].alive else Mind(self, number)

    def add(self, character: str, *, home: str | None = None, name: str | None = None) -> Mind:
        """Have one more resident move in."""
        if character not in self.cast.names:
            raise ValueError(unknown("the game", "character", character, self.cast.names))
        homes = None if home is None else [self._place_number(home)]
        if homes and self.places.all[homes[0]].kind != words.HOME:
            raise ValueError(f"{home} is no home")
        characters = [self.cast.names.index(character)]
        return Mind(self, settling.move_in(self, characters, homes, name and [name])[0])

    def place(self, name: str) -> Place:
        """The place of this name."""
        return self.places.all[self._place_number(name)]

    def stocks(self, place: str) -> Mapping[str, float]:
        """What a place has now."""
        amounts = self.places.stocks[:, self._place_number(place)].tolist()
        return dict(zip(self.places.rows, amounts, strict=True))

    def set_stock(self, place: str, name: str, amount: float) -> None:
        """Change what a place has."""
        _check("stock", name, self.places.rows, amount)
        self.places.stocks[self.places.rows[name], self._place_number(place)] = amount

    def set_fact(self, name: str, value: float) -> None:
        """Change one of the setting's `facts`."""
        _check("fact", name, self.facts, value)
        self.facts[name] = float(value)

    def measures(self) -> dict[str, float]:
        """`behaviour_entropy`, `social_density` and `cultural_divergence`."""
        return self.tally.measures(self.columns, self.bonds)

    def hours_spent(self) -> dict[str, float]:
        """How long all residents together have given to each action, with the walk to it."""
        return self.tally.hours()

    def number_of(self, person: Person) -> int:
        """The number by which memories and relationships name a person."""
        if isinstance(person, Mind):
            return int(person.entity.id)
        if isinstance(person, int):
            return person
        if isinstance(person, ow.Entity) and person.id in self.numbers:
            return person.id
        number = self.people.number(person)
        if number > 0 and isinstance(person, ow.Entity) and person.has_node(Persona):
            self.people.note(number, person.node(Persona).name if person.alive else "someone")
        return number

    def name_of(self, who: int) -> str:
        """The name of the person with this number."""
        mind = self.numbers.get(who)
        return self.people.names.get(who, "someone") if mind is None else self.names[mind]

    def perceive(self, percept: Percept) -> None:
        """Have a mind notice something when it next thinks."""
        self.counters["percepts_dropped"] += len(self.percepts) == MAX_WAITING
        self.percepts.append(percept)

    def new_story(self) -> int:
        self.counters["stories"] += 1
        return self.counters["stories"]

    def _place_number(self, name: str) -> int:
        if name not in self.places.numbers:
            raise ValueError(unknown("the game", "place", name, self.places.numbers))
        return self.places.numbers[name]


def _check(kind: str, name: str, known: Mapping[str, Any], value: float) -> None:
    if name not in known:
        raise ValueError(unknown("the setting", kind, name, known))
    if not 0 <= value <= MAX_VALUE:
        raise ValueError(f"a {kind} is from 0 to {MAX_VALUE:,.0f}, not {value!r}")
