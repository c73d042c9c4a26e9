"""The node by which an entity walks along paths."""

from gameplay.engine import api as ow

MAX_RADIUS_M = 4
MAX_ROUTE_BYTES = 4096


class Itinerary(ow.Node, audience=ow.Audience.NEXT_AUTHORITY):
    """What is left of a long trip, so that the next authority needs none of its far tiles."""

    route = ow.Data(MAX_ROUTE_BYTES + 3)  # with msgpack's header


class Walker(ow.Node):
    """Makes an entity carry out its tasks' moves along paths. `radius_m` is its room in a crowd."""

    is_on = ow.Bool(default=True)  # if not, it goes in straight lines and z is left alone
    radius_m = ow.Float(0, MAX_RADIUS_M, step=0.05, default=0.3)
    itinerary = Itinerary()
