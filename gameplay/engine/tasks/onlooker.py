"""The world as a clone task sees it."""

from typing import Any

from replication.authority.roles import NotAuthority

_WRITES = frozenset(
    {
        *("cancel_timer", "despawn", "emit", "having", "owned", "restore", "rng", "send"),
        *("set_timer", "spawn", "spawn_many", "store", "submit"),
        *("attach", "detach", "hand_over"),
    }
)


def _refusal(name: str) -> NotAuthority:
    return NotAuthority(
        f"world.{name} changes what is shared, and this task is a clone. "
        "Use it in Task.update_authority."
    )


class Onlooker:
    """A world that can be read and not changed, even where it is the server's."""

    def __init__(self, world: Any) -> None:
        vars(self)["_world"] = world

    def __getattr__(self, name: str) -> Any:
        if name in _WRITES:
            raise _refusal(name)
        return getattr(self._world, name)

    def __setattr__(self, name: str, value: object) -> None:
        raise _refusal(name)
