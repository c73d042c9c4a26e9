"""The PettingZoo environment: dicts by agent on the outside, and arrays within."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from gameplay.engine.session import Session
from gameplay.engine.world import World
from overworld.agents.actions import Actions
from overworld.agents.dials import command_class
from overworld.agents.entry import whole
from overworld.agents.episode import Cast, Episode
from overworld.agents.hooks import Agents, Hooks
from overworld.agents.observing import Observer
from overworld.agents.picture import draw
from replication.jit import Array
from replication.naming import unknown
from replication.synctree.records import Command

ByAgent = dict[str, Any]


class GameEnv(ParallelEnv):  # type: ignore[misc]
    """What `ow.parallel_env` returns.

    `columns` names the numbers in each part of an observation, `flat_columns` those of the box
    form, and `action_columns` those of an action.
    """

    def __init__(
        self,
        cast: Cast,
        observer: Observer,
        actions: Actions,
        hooks: Hooks,
        *,
        max_steps: int | None,
        frame_skip: int,
        render_mode: str | None,
    ) -> None:
        self.metadata = {
            "name": cast.game.name,
            "render_modes": ["rgb_array"],
            "render_fps": cast.game.tick_hz / frame_skip,
        }
        self.render_mode = render_mode
        self.possible_agents = list(cast.names)
        self.agents: list[str] = []
        self.observation_spaces = {name: observer.space() for name in cast.names}
        self.action_spaces = {name: actions.space() for name in cast.names}
        self.columns = observer.columns
        self.flat_columns = [column.name for column in observer.flat]
        self.action_columns = [dial.name for dial in actions.dials.all]
        self._cast, self._observer, self._actions, self._hooks = cast, observer, actions, hooks
        self._max_steps, self._frame_skip = max_steps, frame_skip
        self._seeds = np.random.default_rng()
        self._episode: Episode | None = None
        self._steps = 0
        self._scores: Array = np.zeros(0)
        self._observed: list[str] = []  # the agents of the last step, with a line of ids for each
        self._ids: Array = np.zeros((0, 0), np.int64)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def world(self) -> World:
        """This episode's world, whole. What is written to it is observed after the next step."""
        return self._started().engine.world

    def session(self, agent: str) -> Session:
        """The session of an agent that is still playing."""
        sessions = self._started().sessions
        if agent not in sessions:
            raise LookupError(unknown("This episode", "live agent", agent, sessions))
        return sessions[agent]

    def ids(self, agent: str) -> Array:
        """The ids of the entities in an agent's last observation by row number, or 0 for none."""
        if agent not in self._observed:
            raise LookupError(unknown("The last step", "agent", agent, self._observed))
        return np.array(self._ids[self._observed.index(agent)])

    def command(
        self, agent: str, command: Command | str, fields: Mapping[str, object] | None = None
    ) -> None:
        """Send a command. It runs in the next step, and its reply is in that step's info."""
        session, engine = self.session(agent), self._started().engine
        if not isinstance(command, Command):
            cls = command_class(engine.store.schema, command)
            command = cls._from_plain(dict(fields or {}), engine.store.get)
        elif fields is not None:
            raise TypeError("give either a Command, or its name and its fields")
        self._started().mail.send(session, command.type_name, command._to_plain())

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """Start a new world. With no `seed`, it gets one that follows from the last one given."""
        if seed is None:
            seed = int(self._seeds.integers(2**63))
        else:
            self._seeds = np.random.default_rng(seed := whole(seed, "seed", 0, 2**128))
        self.close()
        episode = self._episode = Episode(self._cast, seed)
        self.agents, self._steps = list(episode.sessions), 0
        observations, agents = self._observe(episode)
        self._scores = self._hooks.scores(agents)
        return observations, self._infos(episode, agents)

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ...]:
        """Play one step. An agent with no action gives the input's defaults and no command."""
        episode, dials = self._started(), self._actions.dials
        if episode.is_broken:
            raise RuntimeError("the game raised an error in this episode; call reset")
        names = list(episode.sessions)
        if not names:
            return {}, {}, {}, {}, {}
        values = self._read(actions, names)
        if dials.commands:
            ids = self._ids[[name in episode.sessions for name in self._observed]]
            for index, name, fields in dials.commands_in(values, ids):
                episode.mail.send(episode.sessions[names[index]], name, fields)
        episode.play(dials.input_steps(values), self._frame_skip)
        self._steps += 1

        observations, agents = self._observe(episode)
        rewards, self._scores = self._hooks.rewards(agents, self._scores)
        terminated = self._hooks.terminations(agents) | episode.has_stopped
        infos = self._infos(episode, agents)
        for session, closure in episode.engine.roster.dropped.items():
            terminated[names.index(session.name)] = True
            infos[session.name]["kicked"] = closure.reason
        truncated = ~terminated & (self._steps == self._max_steps)
        if (is_over := terminated | truncated).any():
            episode.retire([names[index] for index in np.flatnonzero(is_over).tolist()])
            self.agents, self._scores = list(episode.sessions), self._scores[~is_over]
        columns = (rewards, terminated, truncated)
        return observations, *(dict(zip(names, c.tolist(), strict=True)) for c in columns), infos

    def _read(self, actions: Mapping[str, Any], names: list[str]) -> Array:
        if not isinstance(actions, Mapping):
            raise TypeError(f"step takes a dict of actions by agent, not {reprlib.repr(actions)}")
        for name in actions.keys() - self.action_spaces.keys():
            raise LookupError(unknown("This environment", "agent", name, self.action_spaces))
        acting = [index for index, name in enumerate(names) if name in actions]
        values = np.tile(self._actions.dials.defaults, (len(names), 1))
        try:
            values[acting] = self._actions.read([actions[names[index]] for index in acting])
        except (TypeError, ValueError):
            for index in acting:  # one by one, to name whose is wrong
                name = names[index]
                try:
                    values[index] = self._actions.read([actions[name]])[0]
                except (TypeError, ValueError) as error:
                    shown = reprlib.repr(actions[name])
                    raise type(error)(f"the action of {name} is {shown}: {error}") from None
        self._actions.dials.settle(values, names)
        return values

    def _observe(self, episode: Episode) -> tuple[ByAgent, Agents]:
        observations, self._ids = self._observer.observe(episode.engine, episode.seats)
        self._observed = list(episode.sessions)
        agents = Agents(episode.engine.world, list(episode.sessions.values()), episode.seats)
        return dict(zip(episode.sessions, observations, strict=True)), agents

    def _infos(self, episode: Episode, agents: Agents) -> ByAgent:
        infos = dict(zip(episode.sessions, self._hooks.infos(agents), strict=True))
        for name, mail in episode.mail.take().items():
            infos[name].update(mail)
        return infos

    def _started(self) -> Episode:
        if self._episode is None:
            raise RuntimeError("there is no episode; call reset first")
        return self._episode

    def render(self) -> Array | None:
        """With `render_mode="rgb_array"`, the world from above, hidden entities included."""
        return None if self.render_mode is None else draw(self._started().engine)

    def close(self) -> None:
        """Stop the world, so that the game's leave and stop hooks run."""
        episode, self._episode, self.agents = self._episode, None, []
        if episode is not None:
            episode.close()

    def __getstate__(self) -> dict[str, Any]:
        # A world's columns are views of one another, which a copy would not keep.
        return vars(self) | {"_episode": None, "agents": []}
