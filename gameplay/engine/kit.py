"""The base of a kit."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gameplay.engine.game import Game


class Kit:
    """A part that plugs into any game, through the same hooks that the game's own code uses.

    Set `can_split` if it works where each shard sees only its own part of the world.
    Set `is_sole` if a game can have only one of this class and its subclasses.
    """

    can_split: bool = False
    is_sole: bool = False

    def install(self, game: "Game") -> None:
        """Declare the kit's types, tunables, systems and handlers on `game`."""
        raise NotImplementedError(f"{type(self).__name__} needs an install(self, game) method")

    def warm_up(self) -> None:
        """Do what is too slow for a tick, such as compiling. It runs once, before the game's first
        world starts, and on a client before it first predicts or holds authority.
        """
