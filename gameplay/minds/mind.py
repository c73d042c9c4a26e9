"""One resident's mind, as a game's code reads and changes it."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from gameplay.engine import api as ow
from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.entities import Persona
from gameplay.minds.memory.episodes import Memory
from gameplay.minds.messages import Percept, Step
from gameplay.minds.social import dealings
from gameplay.minds.social.bonds import Relationship
from gameplay.minds.state.columns import NOTHING
from replication.naming import unknown

if TYPE_CHECKING:
    from gameplay.minds.society import Society

MAX_TEXT = 500
Person: TypeAlias = Union["Mind", ow.Entity, ow.Session, int]


@dataclass(frozen=True)
class Mind:
    """A handle on one mind. A *person* is a mind, an entity, a session or a person's number.

    Read or set a need or a belonging as `mind["hunger"]`.
    """

    _society: "Society"
    number: int

    def __repr__(self) -> str:
        return f"<Mind {self.number}: {self.name}, {self.character}>"

    @property
    def entity(self) -> Any:
        """The resident."""
        return self._society._entities[self.number]

    @property
    def name(self) -> str:
        """Its first and last name."""
        return self._society._names[self.number]

    @property
    def _character(self) -> Any:
        return self._society._cast.characters[self._society._columns.character[self.number]]

    @property
    def character(self) -> str:
        """The name of its character's file."""
        return str(self._character.name)

    @property
    def persona(self) -> str:
        """Its character's description."""
        return str(self._character.rules.persona)

    @property
    def home(self) -> str:
        """The name of its home."""
        return self._society._places.name(self._society._columns.haunts[1, self.number])

    @property
    def district(self) -> str:
        """The district of its home."""
        return self._society._places.districts[int(self._society._columns.district[self.number])]

    @property
    def place(self) -> str:
        """The name of the place that it is in, or ""."""
        return self._society._places.name(self._society._columns.at[self.number])

    @property
    def is_asleep(self) -> bool:
        """Whether its action is marked `asleep`."""
        return bool(self._society._columns.is_asleep[self.number])

    @property
    def traits(self) -> dict[str, float]:
        """The five OCEAN traits, from 0 to 1."""
        return {name: self[name] for name in words.TRAITS}

    @property
    def customs(self) -> dict[str, float]:
        """Its `aid`, `formality` and `pace`, from 0 to 1, as it has picked them up."""
        return {name: self[name] for name in words.CUSTOMS}

    @property
    def needs(self) -> dict[str, float]:
        """Each need, from 0 to 1."""
        return {name: self[name] for name in self._character.rules.needs}

    @property
    def mood(self) -> float:
        """From -1 to 1."""
        return self["mood"]

    @property
    def action(self) -> str | None:
        """The action that it is doing, or is on its way to."""
        pursuit = self._society._columns.pursuit.item(self.number)
        return None if pursuit == NOTHING else self._society._cast.pursuits[pursuit]

    @property
    def plan(self) -> tuple[Step, ...]:
        """The steps that are left, the present one first."""
        progress = self._society._progress.get(self.number)
        return () if progress is None else progress.steps

    def _show(self, doing: str, said: str = "") -> None:
        persona = self.entity.node(Persona)
        persona.doing = doing
        persona.label = f"{self.name.partition(' ')[0]} · {said or doing}"[:72]

    def _row(self, name: str) -> int:
        if name not in (own := self._society._cast.layout.own):
            raise KeyError(unknown("a mind", "value", name, own))
        return own[name]

    def __getitem__(self, name: str) -> float:
        return float(self._society._columns.values[self._row(name), self.number])

    def __setitem__(self, name: str, value: float) -> None:
        if not math.isfinite(value):
            raise ValueError(f"{name} cannot be {value}")
        low, high = self._society._cast.layout.bounds(name)
        high = 1 if name in (*words.TRAITS, *words.CUSTOMS) else high
        self._society._columns.values[self._row(name), self.number] = min(max(value, low), high)

    def relationship(self, person: Person) -> Relationship:
        """What it makes of someone."""
        who = self._society.number_of(person)
        return self._society._bonds.describe(self.number, who, self._society.name_of(who))

    def relationships(self) -> list[Relationship]:
        """Everyone whom it knows, the strongest feelings first."""
        known = map(self.relationship, self._society._bonds.slots[self.number])
        return sorted(known, key=lambda each: -abs(each.liking))

    def recall(
        self,
        *,
        person: Person | None = None,
        place: str | None = None,
        topic: str | None = None,
        limit: int = 5,
    ) -> list[Memory]:
        """Its strongest episodes that match all that is given."""
        if limit < 0:
            raise ValueError(f"limit is 0 or more, not {limit}")
        society = self._society
        who = None if person is None else society.number_of(person)
        return society._memories[self.number].episodes.recall(
            society.now_s, who, place, topic, limit
        )

    @property
    def working_memory(self) -> list[Memory]:
        """The last seven things that it noticed, the oldest first."""
        return list(self._society._memories[self.number].working)

    @property
    def short_term_memory(self) -> list[Memory]:
        """What it noticed in the last five minutes."""
        return self._society._memories[self.number].short_term(self._society.now_s)

    def last_meeting(self, person: Person) -> Memory | None:
        """What it remembers of its last `meet` with someone."""
        # There is one for each place, and the latest need not be among the strongest.
        meetings = self.recall(person=person, topic="meeting", limit=self._society._kit._memories)
        return max(meetings, key=lambda it: it.time_s, default=None)

    def remember(
        self, topic: str, text: str, *, feeling: float = 0.3, person: Person | None = None
    ) -> None:
        """Have it notice something now. What is felt by 0.2 or more, either way, is kept."""
        if not -1 <= feeling <= 1:
            raise ValueError(f"feeling is from -1 to 1, not {feeling!r}")
        society = self._society
        who = 0 if person is None else society.number_of(person)
        percept = Percept(self.number, topic[:64], text[:MAX_TEXT], feeling, who, self.place)
        society._kit._cognition.take_in(society, percept)

    def meet(self, person: Person, text: str = "", *, feeling: float = 0.2) -> None:
        """Record a meeting, with what was said. It changes neither liking nor trust."""
        society = self._society
        who = society.number_of(person)
        text = text or f"I talked with {society.name_of(who)}"
        self.remember("meeting", text, feeling=feeling, person=who)
        dealings.note_meeting(society, self.number, who)

    def undergo(self, deed: str, *, by: Person) -> None:
        """Have someone do it one of the setting's `deeds`, such as "help" or "drive_off"."""
        society = self._society
        if deed not in society._cast.setting.deeds:
            raise ValueError(unknown("the setting", "deed", deed, society._cast.setting.deeds))
        percept = dealings.deed_done(society, self.number, deed, society.number_of(by))
        society._kit._cognition.take_in(society, percept)

    def secret_for(self, person: Person) -> str | None:
        """Its secret, if it has one and is close to this person."""
        is_close = self.relationship(person).is_close
        return self._society._secrets[self.number] or None if is_close else None

    def lend(self, person: Person, belonging: str, amount: float) -> bool:
        """Part with something on credit, if it has it and is close to them. Says whether it did."""
        if not (amount > 0 and self.relationship(person).is_close and self[belonging] >= amount):
            return False
        self[belonging] -= amount
        dealings.owe(self._society, self.number, self._society.number_of(person), -amount)
        return True
