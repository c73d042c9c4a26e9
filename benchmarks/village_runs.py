"""Runs of the village, watched from outside through public names."""

import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import overworld as ow
from overworld.games.village.assembly import Villager, make_village
from overworld.games.village.plan import GREENS, PLACES
from overworld.games.village.visitors import BASKET, GiveFood
from overworld.kits.minds import Concern, Decision, Mind, Minds, Plan, Society, Step, Timetable

HOUR_S = 3600
_FURNACE = next(place for place in PLACES if place.kind == "furnace")
_STARVING = 0.99
_LOOK_EVERY_S = 300  # at each mind; where they walk is checked in every tick

Done = tuple[float, int, Step]  # the hour, and the mind's number


class _Numb(Decision):
    """Chooses with no tedium, and as if there were no needs and no night."""

    def __init__(self) -> None:
        super().__init__(tedium=0, temperature=0)

    def decide(self, society: Society, concerns: list[Concern]) -> list[Plan]:
        minds = [society[concern.mind] for concern in concerns]
        felt = [(mind, name, mind[name]) for mind in minds for name in (*mind.needs, "night")]
        for mind, name, _ in felt:
            mind[name] = 0
        plans = super().decide(society, concerns)
        for mind, name, level in felt:
            mind[name] = level
        return plans


_DECISIONS: dict[str, type[Decision]] = {"timetable": Timetable, "numb": _Numb}


@functools.cache
def _village(variant: str) -> tuple[ow.Game, list[Done]]:
    """A game, and the list to which it adds each finished action with its hour."""
    unmarked = [dataclasses.replace(place, stocks={}) for place in PLACES]
    places = unmarked if variant == "unmarked" else PLACES
    game = make_village(places, _DECISIONS.get(variant, Decision)())
    done: list[Done] = []

    def note(world: ow.World, mind: Mind, step: Step) -> None:
        done.append((Minds.of(world).now_s / HOUR_S, mind.number, step))

    game.need(Minds).on_action(note)
    return game, done


class Run:
    """Some hours of a village in settled weather, with what was seen of it."""

    def __init__(
        self, seed: int, tick_s: float, residents: int, variant: str = "", **tunables: Any
    ) -> None:
        game, self._done = _village(variant)
        tunables |= {"residents": residents, "sky_speed": tick_s * game.tick_hz}
        self.sim = ow.Simulation(game, seed=seed, tunables=tunables | {"changeable_weather": False})
        self.society = Minds.of(self.sim.world)
        self.done: list[Done] = []
        self.spent = [np.array(list(self.society.hours_spent().values()))]  # by each hour's end
        self.measures = [self.society.measures()]
        self.furnace_ticks = 0
        self.longest_hr = self.starved_hr = self._looked_s = 0.0
        self._tick_s, self._minds = tick_s, list(self.society)
        self._actions: list[str | None] = [None] * residents
        self._since_hr, self._fed_hr = [0.0] * residents, [0.0] * residents
        self._at = self._positions()

    def play(self, hours: int, each_tick: Callable[[], None] = lambda: None) -> "Run":
        self._done.clear()
        for _ in range(hours):
            for _ in range(round(HOUR_S / self._tick_s)):
                self.sim.step()
                self._watch_paths()
                if self.society.now_s - self._looked_s >= _LOOK_EVERY_S:
                    self._watch_minds()
                each_tick()
            self.spent.append(np.array(list(self.society.hours_spent().values())))
        self.measures.append(self.society.measures())
        self.done += self._done
        return self

    def _positions(self) -> Any:
        transform = self.sim.world.all(Villager).transform
        return np.asarray(transform.x) + 1j * np.asarray(transform.y) - complex(*_FURNACE.at)

    def _watch_paths(self) -> None:
        start, self._at = self._at, self._positions()
        stride = self._at - start  # the whole line counts, since a tick may be a long one
        share = -(start * stride.conj()).real / np.maximum(abs(stride) ** 2, 1e-9)
        nearest_m = abs(start + stride * np.minimum(np.maximum(share, 0), 1))
        self.furnace_ticks += int(np.count_nonzero(nearest_m < _FURNACE.radius_m))

    def _watch_minds(self) -> None:
        self._looked_s, now_hr = self.society.now_s, self.society.now_s / HOUR_S
        for n, mind in enumerate(self._minds):
            if (action := mind.action) != self._actions[n]:
                self._actions[n], self._since_hr[n] = action, now_hr
            self.longest_hr = max(self.longest_hr, now_hr - self._since_hr[n])
            if mind["hunger"] < _STARVING or not _has_food_at_hand(mind):
                self._fed_hr[n] = now_hr
            self.starved_hr = max(self.starved_hr, now_hr - self._fed_hr[n])

    def steps(
        self, action: str, from_hr: float, to_hr: float = math.inf, by: Mind | None = None
    ) -> list[Step]:
        return [
            step
            for at_hr, mind, step in self.done
            if step.action == action and from_hr <= at_hr < to_hr
            if by is None or mind == by.number
        ]

    def unlike(self, other: "Run", from_hr: int, to_hr: int) -> float:
        """The share of everyone's time that would have to move, for the two runs to match."""
        mine, theirs = (run.spent[to_hr] - run.spent[from_hr] for run in (self, other))
        return float(np.abs(mine / mine.sum() - theirs / theirs.sum()).sum() / 2)


def _has_food_at_hand(mind: Mind) -> bool:
    return mind["bread"] >= 1 or (mind["here_loaves"] >= 2 and mind["coins"] >= 2)


def with_two_players(run: Run, beggar: Mind, hours: int, *, gives: bool) -> tuple[int, int]:
    """Both stand on the beggar's green, and the first may feed him when asked. Their numbers."""
    first, second = clients = run.sim.join("first"), run.sim.join("second")
    x, y = GREENS[beggar.district]
    avatars: list[Any] = [client.session.avatar for client in clients]
    for avatar, side_m in zip(avatars, (-5, 5), strict=True):
        avatar.transform.x, avatar.transform.y = x + side_m, y
    numbers = run.society.number_of(first.session), run.society.number_of(second.session)
    was_asked = False

    def answer() -> None:
        nonlocal was_asked
        is_asked = beggar.entity.persona.doing == "begging" and beggar.plan[:1] == (asking,)
        if gives and is_asked and not was_asked:
            avatars[0].traveller.loaves = BASKET
            first.command(GiveFood(resident=beggar.entity))
        was_asked = is_asked

    asking = Step("beg", person=numbers[0])
    run.play(hours, answer)
    return numbers
