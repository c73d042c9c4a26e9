"""What clients are sent about props. The baked ones that are as baked cost nothing."""

from gameplay.damage.health import Health
from gameplay.engine import api as ow
from gameplay.population.presence import Presence
from gameplay.props.kinds import MAX_HEIGHT_M, MAX_KINDS, MAX_NAME_CHARS, MAX_RADIUS_M
from gameplay.terrain.layers import TILE_M
from gameplay.terrain.tiles import TileKey

NOT_BAKED = -1
PATCH_M = 16
MAX_MOVED = 1000  # dummies that have come to rest in one patch
_MAX_NUMBER = 1 << 48
_FAR_M = 1e7


def tile_at(x: float, y: float) -> TileKey:
    return int(x // TILE_M), int(y // TILE_M)


class Fixture(ow.Node, portable=False):
    """Which baked prop an entity stands for, and where its dummy was."""

    number = ow.Int(NOT_BAKED, _MAX_NUMBER, default=NOT_BAKED)
    kind = ow.Text(MAX_NAME_CHARS)
    radius_m = ow.Float(0, MAX_RADIUS_M, step=0.01, default=0.5)
    home_x = ow.Float(0, _FAR_M, step=1 / 64, clamp=True)
    home_y = ow.Float(0, _FAR_M, step=1 / 64, clamp=True)
    home_heading = ow.Angle()


class Prop(ow.Entity, priority=0.3, look=ow.Look(shape="square", color_by="fixture.kind")):
    """A prop that a player is near. Subclass it to give props more nodes."""

    transform = ow.Transform()
    fixture = Fixture()
    health = Health(height_m=0)
    presence = Presence(clean_up=False)


class MovedProp(ow.Item):
    number = ow.Int(0, _MAX_NUMBER)
    kind = ow.Text(MAX_NAME_CHARS)
    x = ow.Float(0, _FAR_M, step=1 / 64)
    y = ow.Float(0, _FAR_M, step=1 / 64)
    z = ow.Float(-_FAR_M, _FAR_M, step=1 / 64)
    heading = ow.Angle()


class Patch(ow.Node):
    gone = ow.List(ow.Int(0, _MAX_NUMBER), max_items=10_000)
    moved = ow.List(MovedProp, max_items=MAX_MOVED)
    edits = ow.Int(0, 1 << 40)


class PropPatch(ow.Entity, look=ow.Look(color="#0000", size_m=0.01)):
    """How the dummies of one square differ from what was baked. It stands at the centre."""

    transform = ow.Transform()
    patch = Patch()


class PropLook(ow.Item):
    radius_m = ow.Float(0, MAX_RADIUS_M, step=0.01)
    height_m = ow.Float(0, MAX_HEIGHT_M, step=0.01)
    solid = ow.Bool()
    movable = ow.Bool()
    shape = ow.Text(32)
    color = ow.Text(32)


class Catalogue(ow.Node):
    kinds = ow.Map(PropLook, max_items=MAX_KINDS, key=ow.Text(MAX_NAME_CHARS))


class PropKinds(ow.Entity):
    """The file of kinds, for clients that have none of the game's code."""

    catalogue = Catalogue()
