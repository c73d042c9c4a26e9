"""The kit that finds paths."""

from gameplay.engine import api as ow


class Navigation(ow.Kit):
    """Moves the entities that have a `Walker`."""

    def install(self, game: ow.Game) -> None:
        """Nothing yet: walkers go in straight lines."""
