"""What the stages pass to one another. A mind is named by its number."""

from typing import NamedTuple


class Percept(NamedTuple):
    """Something that a mind noticed, or was told.

    `feeling` is from -1 to 1. `liking` and `trust` are what it does to the mind's view of `who`,
    and `danger` to its view of the point (`x`, `y`). A rumour has passed through `hops` people.
    """

    mind: int
    topic: str
    text: str = ""
    feeling: float = 0.0
    who: int = 0
    place: str = ""
    liking: float = 0.0
    trust: float = 0.0
    danger: float = 0.0
    x: float = 0.0
    y: float = 0.0
    hops: int = 0
    story: int = 0  # all who know of one happening have the same number for it


class Concern(NamedTuple):
    """A mind that should think. If `must_replan`, what it was doing cannot go on."""

    mind: int
    must_replan: bool = False


class Step(NamedTuple):
    """An action, and the number of the place or of the person that it is aimed at, if any."""

    action: str
    place: int = -1
    person: int = 0


class Plan(NamedTuple):
    """Steps to take in turn, of which the last is the goal. To interrupt it, another choice must
    score clearly more than `score`.
    """

    mind: int
    steps: tuple[Step, ...]
    score: float = 0.0
