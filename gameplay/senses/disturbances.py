"""Things that happen at a place, and that those nearby can notice.

Kits tell one another of such things only this way, so that none has to import another.
"""

from typing import Any

from gameplay.engine import api as ow
from replication.netobjects.entity import ground_point

MAX_KIND_CHARS = 32


class Disturbance(ow.Event):
    """Something of a `kind`, such as "shout", was done `by` one entity, perhaps `to` another.

    It carries `heard_m` through walls, and can be made out from `seen_m` by whoever has a clear
    line to it.
    """

    kind = ow.Text(max_chars=MAX_KIND_CHARS)
    x = ow.Float(-1e7, 1e7, step=0.05)
    y = ow.Float(-1e7, 1e7, step=0.05)
    heard_m = ow.Float(0, 2000, step=0.5)
    seen_m = ow.Float(0, 2000, step=0.5)
    by = ow.Ref()
    to = ow.Ref()


def disturb(
    world: ow.World,
    kind: str,
    at: Any,
    *,
    heard_m: float = 0,
    seen_m: float = 0,
    by: ow.Entity | None = None,
    to: ow.Entity | None = None,
) -> None:
    """Emit a `Disturbance` at an entity or a point, to kits and to the players who see there."""
    x, y = ground_point(at, "disturb")
    event = Disturbance(kind=kind, x=x, y=y, heard_m=heard_m, seen_m=seen_m, by=by, to=to)
    world.emit(event, near=(x, y))
