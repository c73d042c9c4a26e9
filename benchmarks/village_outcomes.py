"""What is to emerge in the village, each beside a control run without its cause."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from benchmarks.village_runs import Run, with_two_players
from overworld.games.village.events import LAWLESS
from overworld.games.village.plan import PLACES

EVENTS = ("blizzard", "famine", "festival")
_EVENT_HR = (2, 26)
_DAYLIGHT_HR = (3, 11)  # of the rainy spell: 9:00 to 17:00
_SHIFT = _CHANGE = 0.15
_STARVED_HR, _STUCK_HR = 2, 20


class Finding(NamedTuple):
    claim: str
    holds: bool
    value: float
    control: float


@dataclass
class Study:
    """The runs of one seed. A tick is `tick_s` calendar seconds."""

    seed: int
    tick_s: float
    residents: int
    short_hr: int = 72
    long_hr: int = 200

    def _run(self, variant: str = "", **tunables: Any) -> Run:
        return Run(self.seed, self.tick_s, self.residents, variant, **tunables)

    @functools.cached_property
    def calm(self) -> Run:
        return self._run().play(max(self.long_hr, self.short_hr))

    @functools.cached_property
    def eventful(self) -> dict[str, Run]:
        return {event: self._run(event=event).play(self.short_hr) for event in EVENTS}

    def lights(self) -> Finding:
        rainy = self._run(event="rain").play(_DAYLIGHT_HR[1])
        wet, dry = (len(run.steps("turn_lights_up", *_DAYLIGHT_HR)) for run in (rainy, self.calm))
        return Finding("the lights go up by day in rain (times)", wet > 0 == dry, wet, dry)

    def beggar(self, residents: int | None = None) -> Iterator[Finding]:
        visits = []
        for gives in (True, False):
            run = Run(self.seed, self.tick_s, residents or self.residents)
            beggar = next(mind for mind in run.society if mind.character == "beggar")
            players = with_two_players(run, beggar, self.short_hr, gives=gives)
            for from_hr in (self.short_hr - 24, 0):
                asked = [step.person for step in run.steps("beg", from_hr, by=beggar)]
                visits.append([asked.count(player) for player in players])
        (giver, miser), (_, miser_ever), (unfed, _), _ = visits
        claim = "the beggar returns to the giver (visits on the last day)"
        yield Finding(claim, giver >= 2 and unfed == 0, giver, unfed)
        claim = "and stops visiting the other (on the last day, and before it)"
        yield Finding(claim, miser == 0 < miser_ever, miser, miser_ever - miser)

    def patrols(self, hours: int | None = None) -> Finding:
        hours = hours or self.short_hr

        def share(run: Run) -> float:
            beats = [PLACES[it.place].district for it in run.steps("patrol", _EVENT_HR[0], hours)]
            return beats.count(LAWLESS) / len(beats)

        there, usually = share(self._run(event="crime").play(hours)), share(self.calm)
        claim = "patrols shift to the crime (share of them)"
        return Finding(claim, there >= usually + _SHIFT, there, usually)

    def _against(self, claim: str, measure: str, control: Run) -> Finding:
        value, without = (run.measures[-1][measure] for run in (self.calm, control))
        return Finding(claim, value > without, value, without)

    def customs(self) -> Finding:
        control = self._run(imitation=0).play(self.long_hr)
        return self._against("districts differ more (divergence)", "cultural_divergence", control)

    def variety(self, hours: int | None = None) -> Finding:
        control = self._run("timetable").play(hours or self.long_hr)
        return self._against("behaviour is more varied (bits)", "behaviour_entropy", control)

    def event(self, name: str) -> Finding:
        run = self.eventful[name]
        during = run.unlike(self.calm, *_EVENT_HR)
        after = run.unlike(self.calm, self.short_hr - 24, self.short_hr)
        claim = f"a {name} changes the day, and passes (share of time: in it, and on the last day)"
        return Finding(claim, during >= _CHANGE and after < during / 2, during, after)

    def sense(self) -> Iterator[Finding]:
        """Each must go wrong in its control, or it would show nothing."""
        runs = [self.calm, *self.eventful.values()]
        burns = sum(run.furnace_ticks for run in runs)
        unwarned = self._run("unmarked").play(24).furnace_ticks
        claim = "nobody walks into the furnace (ticks in it)"
        yield Finding(claim, burns == 0 < unwarned, burns, unwarned)
        numb = self._run("numb", event="blizzard").play(_EVENT_HR[1])
        for claim, measure, limit_hr in (
            ("nobody starves beside food (longest hours)", "starved_hr", _STARVED_HR),
            ("nobody keeps at one action (longest hours)", "longest_hr", _STUCK_HR),
        ):
            worst_hr, numb_hr = max(getattr(run, measure) for run in runs), getattr(numb, measure)
            yield Finding(claim, worst_hr < limit_hr <= numb_hr, worst_hr, numb_hr)

    def findings(self) -> list[Finding]:
        return [
            self.lights(),
            *self.beggar(),
            self.patrols(),
            self.customs(),
            self.variety(),
            *map(self.event, EVENTS),
            *self.sense(),
        ]
