"""State that is local to one world, and is kept in its saves."""

from collections import deque
from typing import Any, Self


class SavedResource:
    """Subclass this for a `world.resource` that saves keep, and list it in `Game(resources=...)`.

    By default a save holds its attributes, but for those that start with `_`.
    """

    def to_save(self) -> Any:
        """What to keep. It is copied at once, between ticks.

        It may hold None, booleans, numbers, text, bytes, lists, tuples, sets, dicts, entities, and
        numpy's arrays and generators.
        """
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def from_save(self, saved: Any, world: Any) -> None:
        """Take back what `to_save` gave. This runs on a new instance, once the entities are in."""
        for name, value in saved.items():
            # What `__init__` made is refilled, so that a Counter or a deque stays one.
            made = getattr(self, name, None)
            if isinstance(made, dict) and isinstance(value, dict):
                made.clear()
                for key, item in value.items():
                    made[key] = item
            elif isinstance(made, deque) and isinstance(value, list):
                made.clear()
                made.extend(value)
            else:
                setattr(self, name, value)

    @classmethod
    def _records_in(cls, saved: Any) -> list[dict[str, Any]]:
        """The records from `world.store` that are in what `to_save` gave. Migrations change them in
        place, before `from_save`.
        """
        return []

    def merge(self, other: Self) -> None:
        """Take in the instance of a shard that has stopped, in a world that is split.

        By default, what its numbers gained on a new instance's is added, and its lists, sets and
        dicts are joined to these. Anything else is taken where this one has None.
        """
        fresh = vars(type(self)())
        for name, theirs in vars(other).items():
            ours = getattr(self, name, None)
            if name.startswith("_"):
                continue
            if ours is None:
                setattr(self, name, theirs)
            elif {type(ours), type(theirs)} <= {int, float}:
                setattr(self, name, ours + theirs - (fresh.get(name) or 0))
            elif isinstance(ours, dict | set):
                ours.update(theirs)
            elif isinstance(ours, list | deque):
                ours.extend(theirs)
