"""The base of a subject of commands."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from gameplay.engine import api as ow
from gameplay.scripts.handler import Handler
from gameplay.terrain.kit import Terrain
from gameplay.terrain.places import point_of

if TYPE_CHECKING:
    from gameplay.scripts.mission import Mission

K = TypeVar("K", bound=ow.Kit)


class Commands:
    """The base of one subject's commands, which have the `world` and their `mission`."""

    def __init__(self, world: ow.World, mission: "Mission", handler: Handler) -> None:
        self.world = world
        self.mission = mission
        self._handler = handler

    def make(self, spawn: Callable[[tuple[float, float]], Any], at: Any) -> Any:
        """Call `spawn(point)` once the land is there, and have the mission own the result."""
        self._handler.check_room()
        point = point_of(self.world, at)
        Terrain.of(self.world).keep(*point, now=True)
        return self._handler.own(spawn(point))

    def on_release(self, key: object, undo: Callable[[], object]) -> None:
        """Call `undo()` when the mission ends. A later one with the same key replaces it."""
        self._handler.on_release((type(self), key), undo)

    def welcome(self, player: Any) -> None:
        """Called for an avatar that joins the mission while it runs, as one who comes back does."""

    def _kit(self, cls: type[K]) -> K:
        if (kit := self.world.kit(cls)) is None:
            raise ow.DeclarationError(f"this command needs game.use({cls.__name__}())")
        return kit
