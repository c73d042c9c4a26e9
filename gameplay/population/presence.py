"""The node by which an entity is part of the population."""

from gameplay.engine import api as ow

ORIGINS = ("ambient", "script", "player")
AMBIENT = ORIGINS.index("ambient")
MAX_BANDS = 16


class Attention(ow.Node, audience=ow.Audience.SERVER):
    """What the last review found."""

    band = ow.Int(0, MAX_BANDS)
    unseen_tick = ow.Int(0, 1 << 40)  # in the last band, when it got there


class Presence(ow.Node, portable=False):
    """Who made an entity, and whether its tasks run.

    Only an ambient entity is ever cleaned up, and not if `clean_up` is false.
    """

    origin = ow.Enum(*ORIGINS)
    active = ow.Bool(default=True)
    clean_up = ow.Bool(default=True)
    attention = Attention()


class ChangeOrigin(ow.Message):
    origin = ow.Enum(*ORIGINS)


def set_origin(world: ow.World, entity: ow.Entity, origin: str) -> None:
    """Change an entity's origin, even if it is lent."""
    world.send(entity, ChangeOrigin(origin=origin))


def change_origin(world: ow.World, entity: ow.Entity, message: ChangeOrigin) -> None:
    entity.node(Presence).origin = message.origin
