"""The node that carries a player's markers to their client."""

from gameplay.engine import api as ow

MAX_BLIPS = 64
MAX_TEXT_CHARS = 240
MAX_ROUTE_POINTS = 256


class Blip(ow.Item):
    """A mark on the map. With a `radius_m`, it is also a circle on the ground."""

    x = ow.Float(-1e7, 1e7, step=0.5)
    y = ow.Float(-1e7, 1e7, step=0.5)
    label = ow.Text(max_chars=48)
    color = ow.Text(max_chars=24)
    radius_m = ow.Float(0, 10_000, step=0.5)


class Guide(ow.Node, audience=ow.Audience.CONTROLLER, portable=False):
    """Lets a player be shown markers. `route` is x, y, x, y and so on, in whole metres."""

    text = ow.Text(max_chars=MAX_TEXT_CHARS)
    blips = ow.Map(Blip, max_items=MAX_BLIPS)
    route = ow.Data(max_bytes=10 * MAX_ROUTE_POINTS + 8)
