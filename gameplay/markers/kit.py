"""The kit that keeps each player's markers up to date."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.required_nodes import required_node
from gameplay.markers.guide import MAX_TEXT_CHARS, Blip, Guide
from gameplay.markers.routes import off_line_m, route_between
from gameplay.terrain.kit import Terrain
from replication.netobjects.entity import ground_point

_STRAYED_M = 25
_FOLLOW_TICKS = 10


class Signs(ow.SavedResource):
    """What the nodes do not say, by the id of the entity that has them."""

    def __init__(self) -> None:
        self.text_until_s: dict[int, float] = {}
        self.followed: dict[tuple[int, str], Any] = {}
        self.routed: dict[int, str] = {}  # the key of the blip that the route leads to


class Markers(ow.Kit):
    """Shows text, blips and a route to whoever controls an entity that has a `Guide`."""

    is_sole = True

    def install(self, game: ow.Game) -> None:
        """Declare the system `update_markers`."""
        game.declare(resources=[Signs])
        game.system(ow.Phase.LATE)(update_markers)

    def warm_up(self) -> None:
        """Load what finds routes."""
        import scipy.sparse.csgraph
        import scipy.spatial  # noqa: F401

    @staticmethod
    def say(world: ow.World, player: ow.Entity, text: str, seconds: float | None = None) -> None:
        """Show a line, for some time or until the next. "" clears it, and a long one is cut."""
        required_node(player, Guide, "say").text = text[:MAX_TEXT_CHARS]
        until_s = world.resource(Signs).text_until_s
        until_s.pop(player.id, None)
        if seconds is not None:
            until_s[player.id] = world.time_s + seconds

    @staticmethod
    def mark(
        world: ow.World,
        player: ow.Entity,
        key: str,
        at: Any,
        *,
        label: str = "",
        color: str = "gold",
        radius_m: float = 0,
        route: bool = False,
    ) -> None:
        """Put a blip on a point, or on an entity, which it follows at any distance while that
        lasts. With `route`, the player is shown the way there by road.
        """
        guide, (x, y) = required_node(player, Guide, "mark"), ground_point(at, "a blip")
        Markers.unmark(world, player, key)
        guide.blips[key] = Blip(x=x, y=y, label=label, color=color, radius_m=radius_m)
        signs = world.resource(Signs)
        if isinstance(at, ow.Entity):
            signs.followed[player.id, key] = at
        if route:
            signs.routed[player.id] = key

    @staticmethod
    def unmark(world: ow.World, player: ow.Entity, key: str) -> None:
        """Take a blip away, with its route. There need not be one."""
        signs, guide = world.resource(Signs), required_node(player, Guide, "unmark")
        guide.blips.pop(key, None)
        signs.followed.pop((player.id, key), None)
        if signs.routed.get(player.id) == key:
            del signs.routed[player.id]
            guide.route = None


def update_markers(world: ow.World, dt_s: float) -> None:
    signs = world.resource(Signs)
    for player_id in [key for key, end_s in signs.text_until_s.items() if end_s <= world.time_s]:
        del signs.text_until_s[player_id]
        if (player := world.get(player_id)) is not None:
            player.node(Guide).text = ""
    turn = world.tick % _FOLLOW_TICKS
    for player_id, key in [it for it in signs.followed if it[0] % _FOLLOW_TICKS == turn]:
        _follow(world, signs, player_id, key)
    if signs.routed:  # one in each tick, and each in its turn
        player_id = next(iter(signs.routed))
        key = signs.routed.pop(player_id)
        if (player := world.get(player_id)) is not None and key in player.node(Guide).blips:
            signs.routed[player_id] = key
            if len(signs.routed) >= _FOLLOW_TICKS or turn == 0 or not player.node(Guide).route:
                _guide(world, player, key)


def _follow(world: ow.World, signs: Signs, player_id: int, key: str) -> None:
    player, target = world.get(player_id), signs.followed[player_id, key]
    if player is None or key not in (blips := player.node(Guide).blips):
        del signs.followed[player_id, key]
    elif target is None or not target.alive:
        Markers.unmark(world, player, key)
    else:
        blips[key] = blips[key].replace(x=target.transform.x, y=target.transform.y)


def _guide(world: ow.World, player: Any, key: str) -> None:
    guide, here = player.node(Guide), (player.transform.x, player.transform.y)
    goal = guide.blips[key].x, guide.blips[key].y
    if guide.route:
        line = np.reshape(guide.route, (-1, 2))
        off_m = off_line_m(np.array(here), line[:-1], line[1:])
        if off_m.min() < _STRAYED_M and math.dist(line[-1], goal) < _STRAYED_M:
            if passed := int(off_m.argmin()):
                guide.route = line[passed:].ravel().tolist()
            return
    guide.route = route_between(Terrain.of(world).atlas.roads, here, goal)
