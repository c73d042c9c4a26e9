"""Common knowledge: one graph for all the minds of a world."""

from gameplay.engine import api as ow

MAX_FACTS = 100_000

Fact = tuple[str, str, str]


class Knowledge:
    """What everyone knows, as facts of the form (subject, relation, object)."""

    def __init__(self) -> None:
        self._facts: dict[Fact, None] = {}
        self._by_end: dict[str, dict[Fact, None]] = {}

    def __len__(self) -> int:
        return len(self._facts)

    def __contains__(self, fact: Fact) -> bool:
        return fact in self._facts

    def add(self, subject: str, relation: str, object: str) -> None:
        """Make a fact known to all."""
        fact = (subject, relation, object)
        if not all(isinstance(part, str) and len(part) <= 200 for part in fact):
            raise ValueError("a fact is three texts of up to 200 characters")
        if len(self._facts) >= MAX_FACTS and fact not in self._facts:
            raise ow.LimitExceeded(f"common knowledge holds at most {MAX_FACTS:,} facts")
        self._facts[fact] = None
        for end in (subject, object):
            self._by_end.setdefault(end.casefold(), {})[fact] = None

    def remove(self, subject: str, relation: str, object: str) -> None:
        """Take a fact out, if it is there."""
        self._facts.pop(fact := (subject, relation, object), None)
        for end in (subject, object):
            self._by_end.get(end.casefold(), {}).pop(fact, None)

    def about(self, thing: str | None = None) -> list[Fact]:
        """The facts with this subject or object, in any letter case; by default, all facts."""
        return list(self._facts if thing is None else self._by_end.get(thing.casefold(), ()))
