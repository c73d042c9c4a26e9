"""The user's hooks for reward, score, termination and info, for each agent or for all at once."""

import inspect
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gameplay.engine.session import Session
from gameplay.engine.world import World
from overworld.agents.columns import range_of
from replication.jit import Array
from replication.naming import unknown
from replication.netobjects.structs import ALIVE, NO_SLOT

Hook = Callable[..., Any] | None


class Agents:
    """What a vectorised hook is given: the agents that acted in this step, in order."""

    def __init__(self, world: World, sessions: list[Session], seats: Array) -> None:
        self.sessions = sessions
        self._world = world
        self._seats = seats

    def __len__(self) -> int:
        return len(self.sessions)

    def _avatar_slots(self) -> Array:
        slots: Array = self._world._engine.seats.records["avatar"][self._seats]
        return np.where(self._world._store.state_of[slots] == ALIVE, slots, NO_SLOT)

    @property
    def has_avatar(self) -> Array:
        """For each agent, whether it has an avatar."""
        return np.asarray(self._avatar_slots() != NO_SLOT)

    def column(self, path: str) -> Array:
        """A field of each agent's avatar, such as "wallet.coins". NaN where there is none."""
        store, slots = self._world._store, self._avatar_slots()
        values, known = np.full(len(slots), np.nan), set()
        for table in store.tables:
            for lane in table.layout.game_lanes:
                if lane.path == path and range_of(lane.field) is not None:
                    has = (slots != NO_SLOT) & (store.type_of[slots] == table.layout.index)
                    values[has] = table.columns[lane.index][store.row_of[slots[has]]]
                    known.add(path)
        if not known:
            lanes = [lane for table in store.tables for lane in table.layout.game_lanes]
            paths = {lane.path for lane in lanes if range_of(lane.field) is not None}
            raise LookupError(unknown("This game", "numeric field", path, paths))
        return values


class Hooks:
    def __init__(
        self, reward: Hook, score: Hook, terminated: Hook, info: Hook, *, is_vectorised: bool
    ) -> None:
        given = {"reward": reward, "score": score, "terminated": terminated, "info": info}
        self._hooks = {name: hook for name, hook in given.items() if hook is not None}
        self._is_vectorised = is_vectorised
        for name, hook in self._hooks.items():
            try:
                inspect.signature(hook).bind("world", "who")
            except TypeError:
                who = "agents" if is_vectorised else "session"
                raise TypeError(
                    f"{name} takes a function of (world, {who}), not {hook!r}"
                ) from None

    def _call(self, name: str, agents: Agents) -> Any:
        hook, world = self._hooks[name], agents._world
        if self._is_vectorised:
            return hook(world, agents)
        return [hook(world, session) for session in agents.sessions]

    def _numbers(self, name: str, agents: Agents) -> Array:
        if name not in self._hooks:
            return np.zeros(len(agents))
        result = self._call(name, agents)
        try:
            return np.broadcast_to(np.array(result, np.float64), len(agents))
        except (TypeError, ValueError):
            raise TypeError(
                f"{name} must give a number for each of {len(agents)} agents, "
                f"not {reprlib.repr(result)}"
            ) from None

    def scores(self, agents: Agents) -> Array:
        """NaN for an agent that has none at the moment."""
        return self._numbers("score", agents)

    def rewards(self, agents: Agents, before: Array) -> tuple[Array, Array]:
        """Each agent's reward, and its latest score."""
        scores = self.scores(agents)
        gains = scores - before
        rewards = self._numbers("reward", agents) + np.where(np.isnan(gains), 0, gains)
        for index in np.flatnonzero(~np.isfinite(rewards))[:1].tolist():
            name = agents.sessions[index].name
            raise ValueError(f"the reward of {name} is None, NaN or infinite")
        return rewards, np.where(np.isnan(scores), before, scores)

    def terminations(self, agents: Agents) -> Array:
        values = self._numbers("terminated", agents)
        return np.asarray((values != 0) & ~np.isnan(values))

    def infos(self, agents: Agents) -> list[dict[str, Any]]:
        if "info" not in self._hooks:
            return [{} for _ in agents.sessions]
        result = self._call("info", agents)
        for each in [result] if self._is_vectorised else result:
            if not isinstance(each, Mapping):
                raise TypeError(f"info must give a dict, not {reprlib.repr(each)}")
        if not self._is_vectorised:
            return list(map(dict, result))
        infos: list[dict[str, Any]] = [{} for _ in agents.sessions]
        for key, column in result.items():
            if isinstance(column, str) or not hasattr(column, "__len__"):
                column = [column] * len(infos)
            if len(column) != len(infos):
                raise TypeError(f"info gave {len(column)} of {key!r} for {len(infos)} agents")
            for info, value in zip(infos, column, strict=True):
                info[key] = value
        return infos
