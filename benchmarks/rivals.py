"""Overworld, Colyseus and the bare server, side by side. A cell's time is CPU for each tick."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from benchmarks.capacity import largest_of, search
from benchmarks.contenders import Outcome, bare, colyseus, overworld
from benchmarks.observers import NEAREST, Staleness
from benchmarks.results import Comparison
from overworld.loadtest.plan import Plan
from overworld.settings import Given, Settings

_ROUNDS = 3
_TICK_HZ = 20
_WARM_UP_S = 4.0  # for Node's compiler, and for the garbage that joining leaves
_MOST_PLAYERS = 4000
_TIGHT_BUDGET = 12_000
_TOO_MANY = "not run: this is far past its largest load"


@dataclass(frozen=True)
class Size:
    """`scale` multiplies every number of players and worlds, to try the benchmarks out."""

    seconds: float
    scale: float = 1.0

    def of(self, count: int) -> int:
        return max(2, round(count * self.scale))

    def plan(self, game: str, players: int, entities: int | None = None, **more: object) -> Plan:
        given = {} if entities is None else {"entities": Given((), entities, "the benchmark")}
        settings = Settings.model_validate({"port": 0, "seed": 1, "tunables": given, **more})
        return Plan(game, players, self.seconds, warm_up_s=_WARM_UP_S, settings=settings)


def _curves(*searches: dict[int, Outcome]) -> dict[str, dict[int, float]]:
    return {
        name: {players: outcome.cpu_ms for players, outcome in tried.items() if outcome.is_held}
        for name, tried in zip(("Overworld", "Colyseus", "bare server"), searches, strict=True)
    }


def _search(size: Size, first: int, run: Callable[[Plan], Outcome]) -> dict[int, Outcome]:
    return search(size.of(first), size.of(_MOST_PLAYERS), lambda n: run(size.plan("roam", n)))


def _largest_cell(tried: dict[int, Outcome]) -> str:
    if not (players := largest_of(tried)):
        return str(tried[min(tried)])
    cell = f"{players:,} players; {tried[players].cpu_ms:.1f} ms"
    if (failed := min((n for n in tried if n > players), default=None)) is None:
        return f"{cell}; no more were tried"
    is_saturated = tried[failed].figures.get("generator_saturated")
    return f"{cell}; the load generator saturated first" if is_saturated else cell


def largest(size: Size) -> Iterator[Comparison]:
    """The most players that one core holds in `roam`."""
    ours = _search(size, 1000, overworld)
    like = ours[largest_of(ours) or min(ours)]
    theirs, links = _search(size, 60, colyseus), _search(size, 1000, lambda p: bare(p, like))
    times = largest_of(ours) / (largest_of(theirs) or math.nan)
    yield Comparison(
        "`roam`, 10,000 entities, largest load held on one core",
        (f"{_largest_cell(ours)}; {times:.1f} times", _largest_cell(theirs), _largest_cell(links)),
        "15 times Colyseus's",
        times >= 15,
        _curves(ours, theirs, links),
    )


def _in_turns(plan: Plan, rival: Callable[[Outcome], Outcome]) -> tuple[Outcome, Outcome, str]:
    """The round whose ratio of CPU is the median, and the range of the ratios."""
    rounds = [(ours := overworld(plan), rival(ours)) for _ in range(_ROUNDS)]
    rounds.sort(key=lambda pair: pair[0].cpu_ms / pair[1].cpu_ms)
    least, *_, most = (ours.cpu_ms / theirs.cpu_ms for ours, theirs in rounds)
    return *rounds[_ROUNDS // 2], f"{least:.2f} to {most:.2f} in {_ROUNDS} rounds"


def _against_colyseus(what: str, plan: Plan, target: str, cpu: float, size: float) -> Comparison:
    ours, theirs, spread = _in_turns(plan, lambda _: colyseus(plan))
    cpu_share, bytes_share = ours.cpu_ms / theirs.cpu_ms, ours.kb_per_s / theirs.kb_per_s
    cell = f"{ours}; {cpu_share:.2f} of its CPU ({spread}) and {bytes_share:.2f} of its bytes"
    is_met = ours.is_held and cpu_share <= cpu and bytes_share < size
    links = bare(plan, ours)
    curves = _curves(*({plan.players: outcome} for outcome in (ours, theirs, links)))
    return Comparison(what, (cell, theirs, links), target, is_met, curves)


def seventy(size: Size) -> Iterator[Comparison]:
    """`roam` with 70 players, which is about what Colyseus holds."""
    plan = size.plan("roam", size.of(70))
    what = f"`roam`, {plan.players} players, 10,000 entities"
    target = "a fifth of Colyseus's CPU, and under half its bytes"
    yield _against_colyseus(what, plan, target, 0.2, 0.5)


def against_bare(size: Size) -> Iterator[Comparison]:
    """`roam` with 500 players, in turns with the bare server."""
    plan = size.plan("roam", size.of(500))
    ours, links, spread = _in_turns(plan, lambda like: bare(plan, like))
    ratio = ours.cpu_ms / links.cpu_ms
    yield Comparison(
        f"`roam`, {plan.players} players, 10,000 entities",
        (
            f"{ours}; {ratio:.2f} of the bare server's CPU ({spread})",
            _TOO_MANY,
            f"{links}; {1000 * links.cpu_ms / plan.players:.0f} µs a link",
        ),
        "0.75 of the bare server's CPU",
        ratio <= 0.75 and ours.is_held and links.is_held,
        _curves({plan.players: ours}, {}, {plan.players: links}),
    )


def dense(size: Size) -> Iterator[Comparison]:
    """`roam` with 1,000 players and 50,000 creatures."""
    plan = size.plan("roam", size.of(1000), 50_000)
    ours = overworld(plan)
    rss_mb = ours.figures.get("server_rss_mb", math.nan)
    yield Comparison(
        f"`roam`, {plan.players:,} players, 50,000 entities",
        (f"{ours}; {rss_mb:.0f} MB", _TOO_MANY, bare(plan, ours)),
        "held, in under 1 GB",
        ours.is_held and rss_mb < 1000,
    )


def crowd(size: Size) -> Iterator[Comparison]:
    """`crowd` with 500 players and no budget: raw fan-out."""
    plan = size.plan("crowd", size.of(500), budget_bytes_per_s=math.inf)
    what = f"`crowd`, {plan.players} players, budget lifted"
    found = _against_colyseus(what, plan, "no more CPU or bytes than Colyseus", 1, 1)
    yield replace(found, curves={})  # the plot is of `roam`


def staleness(size: Size) -> Iterator[Comparison]:
    """`crowd` with 500 players, on the default budget and on half of it."""
    for budget in None, _TIGHT_BUDGET:
        plan = size.plan("crowd", size.of(500), budget_bytes_per_s=budget)
        ours = overworld(plan, swarm=Staleness)
        near, far = (ours.worst.get(name, math.nan) for name in ("near_ticks", "any_ticks"))
        ages = f"ticks stale at most: {near:g} of the nearest {NEAREST}, and {far:g} of all"
        name = "default budget" if budget is None else f"{budget / 1000:g} kB/s budget"
        yield Comparison(
            f"`crowd`, {plan.players} players, {name}",
            (f"{ours}; {ages}", "has no budget", "has no budget"),
            "" if budget else f"held; 2, and {2 * _TICK_HZ}",
            bool(budget) or (ours.is_held and near <= 2 and far <= 2 * _TICK_HZ),
        )


def worlds(size: Size) -> Iterator[Comparison]:
    """100 worlds of `roam`, each with 4 players and 50 creatures."""
    count = size.of(100)
    plan = size.plan("roam", 4 * count, 50, worlds=[f"world-{n}" for n in range(count)])
    ours = overworld(plan)
    what = f"{count} worlds of 4 players and 50 entities"
    yield Comparison(what, (ours, colyseus(plan), bare(plan, ours)), "held", ours.is_held)


def _rush_of(outcome: Outcome) -> tuple[float, float]:
    """The slowest join, and the most ticks missed. Neither is a number unless all got in."""
    if not outcome.figures or outcome.figures["refused"] or outcome.figures["dropped"]:
        return math.nan, math.nan
    worst = outcome.worst_ever
    return worst.get("join_s", math.nan), worst.get("missed_ticks", math.nan)


def _rush_cell(outcome: Outcome) -> str:
    join_s, missed = _rush_of(outcome)
    return outcome.fault if math.isnan(join_s) else f"{join_s:.1f} s; ticks missed: {missed:g}"


def joins(size: Size) -> Iterator[Comparison]:
    """1,000 players who join `roam` at once, where 100 are playing."""
    plan = replace(size.plan("roam", 11 * size.of(100)), seconds=1)
    ours = overworld(plan, is_rush=True)
    join_s, missed = _rush_of(ours)
    theirs, links = colyseus(plan, is_rush=True), bare(plan, ours, is_rush=True)
    yield Comparison(
        f"{10 * size.of(100):,} joins at once",
        (_rush_cell(ours), _rush_cell(theirs), _rush_cell(links)),
        "all have their world in 3 s; players already in miss 2 ticks at most",
        join_s <= 3 and missed <= 2,
    )


ALL = (largest, seventy, against_bare, dense, crowd, staleness, worlds, joins)
