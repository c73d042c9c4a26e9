"""A player's standing with the law."""

from gameplay.engine import api as ow

MAX_LEVEL = 16
MAX_HEAT = 1e9


class _Record(ow.Node, audience=ow.Audience.SERVER):
    heat = ow.Float(0, MAX_HEAT, clamp=True)
    counted_s = ow.Data(max_bytes=8192)  # when each kind of crime was last counted


class Wanted(ow.Node, portable=False):
    """Makes an entity answer for its crimes. `is_seen` is whether the police have it in sight."""

    level = ow.Int(0, MAX_LEVEL)
    is_seen = ow.Bool()
    record = _Record()


class WantedChanged(ow.Event):
    """A player's wanted level has changed. They and those who see them are sent this."""

    player = ow.Ref()
    level = ow.Int(0, MAX_LEVEL)
    reason = ow.Enum("crime", "escaped", "arrested", "died", "set")
