"""What may be laid over the land: its type of ground, and its colour on the map."""

from typing import NamedTuple


class Surface(NamedTuple):
    ground: str | None  # None for paint alone
    colour: str | None  # None where the land's own colours show
    is_over_roads: bool = False


SURFACES = {
    "lawn": Surface("grass", None),
    "bed": Surface("grass", "#7fae5c"),
    "trail": Surface("dirt", None),
    "yard": Surface("floor", "#a39f96"),
    "cobbles": Surface("pavement", "#cbbca2"),
    "plaza": Surface("pavement", "#ddd3bd"),
    "path": Surface("pavement", "#d6c9a8"),
    "pavement": Surface("pavement", "#bebcb5"),
    "deck": Surface("floor", "#a5815a"),
    "road": Surface("road", "#54585f", True),
    "tarmac": Surface("road", "#54585f", True),
    "bay": Surface("road", "#63676d", True),
    "crossing": Surface("road", "#e9e7df", True),
    "line": Surface(None, "#dddbd2", True),
    "divide": Surface(None, "#dcbb5a", True),
}
