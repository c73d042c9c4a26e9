"""Who can notice, what can be noticed, and a thing that has been."""

import math
from typing import Any, NamedTuple

from gameplay.engine import api as ow
from gameplay.senses.disturbances import MAX_KIND_CHARS


class Senses(ow.Node, audience=ow.Audience.SERVER):
    """Lets an entity notice things, and respond as its type of `character` does.

    `sight_m` is how far it sees by day, and `hearing` multiplies how far a sound carries to it.
    """

    character = ow.Text(max_chars=MAX_KIND_CHARS, default="citizen")
    sight_m = ow.Float(0, 2000, default=40)
    field_of_view = ow.Float(0, math.tau, default=math.radians(150))
    hearing = ow.Float(0, 100, default=1)


class Noticeable(ow.Node, audience=ow.Audience.SERVER):
    """Makes the sight of an entity within `within_m` an event of this `kind`; "" is none."""

    kind = ow.Text(max_chars=MAX_KIND_CHARS, default="player")
    within_m = ow.Float(0, 200, default=8)


class Percept(NamedTuple):
    """Something that has been noticed at (x, y). The kit fills in the last two from its table."""

    kind: str
    x: float
    y: float
    source: Any = None
    sense: str = ""
    priority: int = 0
    expires_s: float = 0  # in game time
