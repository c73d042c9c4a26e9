"""`ow.parallel_env`, which can be imported without the `agents` extra."""

import importlib.util
import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from gameplay.engine.game import Game
from gameplay.engine.tunables import make_tunables
from netcore.limits import Limits
from replication.netobjects.entity import Entity
from replication.synctree.records import Command

if TYPE_CHECKING:
    from overworld.agents.env import GameEnv

_NO_EXTRA = (
    "ow.parallel_env needs {missing}, from Overworld's `agents` extra. Install it by path or git "
    "URL:\n    pip install '/path/to/overworld[agents]'\n"
    "    pip install 'overworld[agents] @ git+URL'"
)


def whole(value: object, name: str, least: int, most: int = 2**62) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} takes a whole number, not {value!r}")
    if not least <= int(value) <= most:
        reach = f"{least} or more" if int(value) < least else f"at most {most:,}"
        raise ValueError(f"{name} must be {reach}, not {value}")
    return int(value)


def parallel_env(
    game: Game,
    *,
    agents: int = 1,
    reward: Callable[..., Any] | None = None,
    score: Callable[..., Any] | None = None,
    terminated: Callable[..., Any] | None = None,
    info: Callable[..., Any] | None = None,
    vectorised: bool = False,
    max_steps: int | None = 1000,
    frame_skip: int = 1,
    nearest: int | Mapping[Any, int] = 8,
    avatar: type[Entity] | str | Iterable[type[Entity] | str] | None = None,
    relative: bool = False,
    observations: Literal["dict", "box"] = "dict",
    actions: Literal["dict", "box", "discrete", "multi_discrete"] = "dict",
    levels: Mapping[str, int] | None = None,
    commands: Iterable[type[Command] | str] | None = None,
    events: bool = False,
    tunables: Mapping[str, object] | None = None,
    options: Mapping[str, object] | None = None,
    limits: Limits | None = None,
    render_mode: Literal["rgb_array"] | None = None,
) -> "GameEnv":
    """A game as a PettingZoo `ParallelEnv`, with a session for each of `agents`.

    A step is `frame_skip` ticks, and an episode is truncated after `max_steps`. After each step,
    the hooks `reward`, `score` (whose rise is added to the reward), `terminated` and `info` are
    called with `(world, session)` for each agent or, if `vectorised`, once with `(world, agents)`.

    An agent observes its avatar, the world's state, and the `nearest` entities of each type, as
    far as a client in its place would be told of them. It acts with the game's input and with
    `commands`, by default all of them if the game has no input. `levels` says into how many
    choices the discrete forms cut a field. With `events`, infos list the events that it was sent.
    `options` are the room's.
    """
    if missing := [n for n in ("pettingzoo", "gymnasium") if not importlib.util.find_spec(n)]:
        raise ModuleNotFoundError(_NO_EXTRA.format(missing=" and ".join(missing)), name=missing[0])
    from overworld.agents.actions import actions_of
    from overworld.agents.dials import Dials
    from overworld.agents.env import GameEnv
    from overworld.agents.episode import Cast
    from overworld.agents.hooks import Hooks
    from overworld.agents.observing import Observer

    if not isinstance(game, Game):
        raise TypeError(f"expected an ow.Game, not {game!r}")
    if not isinstance(limits := Limits() if limits is None else limits, Limits):
        raise TypeError(f"limits takes an ow.Limits, not {limits!r}")
    if render_mode not in (None, "rgb_array"):
        raise ValueError(f"render_mode is 'rgb_array' or None, not {render_mode!r}")
    blueprint = game._blueprint()
    count = whole(agents, "agents", 1)
    if count > limits.players:
        raise ValueError(f"there can be {limits.players} agents (the limit `players`), not {count}")
    cast = Cast(
        game,
        [f"agent_{number}" for number in range(count)],
        make_tunables(blueprint.tunables, tunables or {}, game.name),
        game.rooms.options._checked(options),
        limits,
        hears_events=events,
    )
    hooks = Hooks(reward, score, terminated, info, is_vectorised=vectorised)
    avatars = cast.avatar_types() if avatar is None else avatar
    observer = Observer(blueprint.schema, nearest, avatars, observations, is_relative=relative)
    dials = Dials(blueprint.schema, commands, observer.rows)
    return GameEnv(
        cast,
        observer,
        actions_of(actions, dials, levels or {}),
        hooks,
        max_steps=None if max_steps is None else whole(max_steps, "max_steps", 1),
        frame_skip=whole(frame_skip, "frame_skip", 1),
        render_mode=render_mode,
    )
