"""The kit that takes each character through the four stages."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from gameplay.damage.health import is_dead
from gameplay.datafiles import DataFile
from gameplay.engine import api as ow
from gameplay.parts.lots import drawn_from
from gameplay.parts.systems import named_system
from gameplay.population.kit import Population
from gameplay.reactions.attention import Attention, Attentions
from gameplay.reactions.percepts import Percept, Senses
from gameplay.reactions.responses import RESPONSES, Cower, Factory, LookAt
from gameplay.reactions.scan import Scan
from gameplay.reactions.scan_kernels import find_near
from gameplay.reactions.scanners import SCANNERS, Scanner
from gameplay.reactions.table import NOTHING, ReactionTable
from gameplay.senses.disturbances import Disturbance
from gameplay.terrain.ground import warm_up_ground
from replication.jit import Array
from replication.naming import unknown

Arbiter: TypeAlias = Callable[[ow.World, Any, Sequence[Percept], Percept | None], Percept | None]
Decider: TypeAlias = Callable[[ow.World, Any, Percept], str]

CHANNEL, PRIORITY = "movement", 50
GLANCE_TICKS = 4
DECISIONS_PER_TICK = 24
DISTURBANCES_PER_TICK = 8
MAX_DISTURBANCES = 256
_REMEMBER_S = 60


def most_urgent(
    world: ow.World, entity: Any, waiting: Sequence[Percept], current: Percept | None
) -> Percept | None:
    best = max(waiting, key=lambda percept: percept.priority)
    return best if current is None or best.priority > current.priority else None


class Reactions(ow.Kit):
    """Has whatever has `Senses` notice things and respond, by the table in the file `table`.

    `scanners` and `responses` add to the stock ones or replace them by name, and `arbitrate` and
    `decide` replace those stages.
    """

    is_sole = True
    TABLE = Path(__file__).with_name("data") / "reactions.toml"

    def __init__(
        self,
        table: DataFile = TABLE,
        *,
        scanners: Mapping[str, Scanner | None] | None = None,
        arbitrate: Arbiter = most_urgent,
        decide: Decider | None = None,
        responses: Mapping[str, Factory] | None = None,
    ) -> None:
        self._scanners = [it for it in {**SCANNERS, **(scanners or {})}.values() if it]
        self._arbitrate = arbitrate
        self._decide = decide or self._by_weight
        self._responses = {**RESPONSES, **(responses or {})}
        self._table = ReactionTable(table, self._responses)

    @property
    def characters(self) -> list[str]:
        """The types of character in its table."""
        return list(self._table.characters)

    def install(self, game: ow.Game) -> None:
        """Declare its tasks, and the systems `scan_for_events` and `react_to_events`."""
        game.need(Population)
        game.declare(events=[Disturbance], tasks=[Cower, LookAt], resources=[Attentions])
        game.on_event(Disturbance)(_note)
        game.system(ow.Phase.SENSE)(self._scan_for_events)
        game.system(ow.Phase.SENSE)(self._react_to_events)
        game.system(ow.Phase.SENSE, every_s=2.35)(forget_old_events)
        game.inspector_panel("Reactions")(self._panel)
        game.metric(reactions)

    def warm_up(self) -> None:
        """Compile the kernels."""
        whole = np.zeros(0, np.int64)
        find_near(np.zeros((3, 0)), whole, whole, 0.0, 0.0, 0.0, 0.0, np.zeros((2, 0), np.int64))
        warm_up_ground()

    @staticmethod
    def witnesses(world: ow.World, event: Disturbance) -> list[Any]:
        """The living entities with `Senses` that hear or see this, but for the one that did it."""
        found: list[Any] = []
        for among in world.having(Senses, ow.Transform, clones=True):
            scan = Scan(world, among, [event])
            found += among[np.sort(np.concatenate([scan._hearers(event), scan._onlookers(event)]))]
        return found

    @named_system
    def _scan_for_events(self, world: ow.World, dt_s: float) -> None:
        """The system that runs the scanners."""
        state = world.resource(Attentions)
        events = [_event_from(fields) for fields in state.heard[:DISTURBANCES_PER_TICK]]
        del state.heard[:DISTURBANCES_PER_TICK]
        is_news = functools.partial(self._is_news, state, world.time_s)
        for turn, among in enumerate(world.having(Senses, ow.Transform, clones=True), world.tick):
            if not among:
                continue
            scan = Scan(world, among, events, is_news, is_glancing=turn % GLANCE_TICKS == 0)
            for scanner in self._scanners:
                for ids, percept in scanner(world, scan):
                    self._notice(state, world.time_s, ids, percept)
            if state.busy:
                turns = among.ids[scan._turns[1]].tolist()
                state.ready.update(dict.fromkeys(filter(state.busy.__contains__, turns)))

    def _is_news(self, state: Attentions, now_s: float, kind: str, ids: Array) -> Array:
        if kind not in self._table.events:
            return np.zeros(len(ids), np.bool_)
        until_s = map(state.deaf_until_s.get(kind, {}).get, ids.tolist(), itertools.repeat(0))
        return np.fromiter(until_s, float, len(ids)) <= now_s

    def _notice(
        self, state: Attentions, now_s: float, ids: Iterable[int], percept: Percept
    ) -> None:
        if (rule := self._table.events.get(percept.kind)) is None:
            return
        percept = percept._replace(priority=rule.priority, expires_s=now_s + rule.expires_s)
        deaf = state.deaf_until_s.setdefault(percept.kind, {})
        for entity_id in map(int, ids):
            if deaf.get(entity_id, 0) <= now_s:
                deaf[entity_id] = now_s + rule.again_s
                if (attention := state.by_id.get(entity_id)) is None:
                    attention = state.by_id[entity_id] = Attention()
                attention.add(percept)
                attention.until_s = max(attention.until_s, percept.expires_s + _REMEMBER_S)
                state.busy.add(entity_id)

    @named_system
    def _react_to_events(self, world: ow.World, dt_s: float) -> None:
        """The system that arbitrates, decides and starts the tasks."""
        state, now_s = world.resource(Attentions), world.time_s
        for entity_id in list(itertools.islice(state.ready, DECISIONS_PER_TICK)):
            del state.ready[entity_id]
            if (attention := state.by_id.get(entity_id)) is None:
                continue
            attention.waiting = [it for it in attention.waiting if it.expires_s >= now_s]
            if attention.waiting and not (self._arbitrate is most_urgent and attention.is_taken_up):
                entity = world.get(entity_id)
                if entity is not None and not is_dead(entity):
                    self._react(world, entity, attention)
            if not attention.waiting:
                state.busy.discard(entity_id)

    def _react(self, world: ow.World, entity: ow.Entity, attention: Attention) -> None:
        if attention.current is not None and _reaction_of(entity) is None:
            attention.current = None
        percept = self._arbitrate(world, entity, attention.waiting, attention.current)
        if percept is None:
            return
        attention.waiting = [it for it in attention.waiting if it != percept]
        attention.picked = percept
        attention.response = response = self._decide(world, entity, percept)
        counts = world.resource(Attentions).responses
        counts[response] = counts.get(response, 0) + 1
        if response == NOTHING:
            return
        if response not in self._responses:
            raise ValueError(unknown("Reactions", "response", response, self._responses))
        if (task := self._responses[response](world, entity, percept)) is not None:
            entity.node(ow.Tasks).start(task, channel=CHANNEL, priority=PRIORITY)
            attention.current, attention.task = percept, task

    def _weights(self, entity: ow.Entity, percept: Percept) -> Mapping[str, float]:
        characters, character = self._table.characters, entity.node(Senses).character
        if character not in characters:
            raise ValueError(unknown("The table of reactions", "character", character, characters))
        return characters[character].get(percept.kind, {NOTHING: 1})

    def _by_weight(self, world: ow.World, entity: ow.Entity, percept: Percept) -> str:
        return drawn_from(self._weights(entity, percept), world.rng.random())

    def _panel(self, world: ow.World, entity: ow.Entity) -> dict[str, Any] | None:
        if not entity.has_node(Senses):
            return None
        attention = world.resource(Attentions).by_id.get(entity.id, Attention())
        picked, task = attention.picked, _reaction_of(entity)
        weights = picked and dict(self._weights(entity, picked))
        return {
            "1 scanners": {"last noticed": _shown(attention.noticed)},
            "2 arbitration": {
                "last picked": _shown(picked),
                "waiting": [_shown(percept) for percept in attention.waiting],
            },
            "3 decision": {"weights": weights, "response": attention.response or None},
            "4 task": task and task.type_name,
        }


def _reaction_of(entity: ow.Entity) -> ow.Task | None:
    tasks = entity.node(ow.Tasks) if entity.has_node(ow.Tasks) else ()
    return next((it for it in tasks if (it.channel, it.priority) == (CHANNEL, PRIORITY)), None)


def _shown(percept: Percept | None) -> str | None:
    if percept is None:
        return None
    kind, x, y, _, sense, priority, _ = percept
    return f"{kind} by {sense} at ({x:.0f}, {y:.0f}), priority {priority}"


def _note(world: ow.World, event: Disturbance) -> None:
    heard = world.resource(Attentions).heard
    heard.append({name: getattr(event, name) for name in Disturbance._fields})
    del heard[:-MAX_DISTURBANCES]


def _event_from(fields: dict[str, Any]) -> Disturbance:
    gone = [name for name in ("by", "to") if fields[name] and not fields[name].alive]
    return Disturbance(**fields | dict.fromkeys(gone))


def forget_old_events(world: ow.World, dt_s: float) -> None:
    world.resource(Attentions).forget(world.time_s)


def reactions(world: ow.World) -> int:
    return sum(world.resource(Attentions).responses.values())
