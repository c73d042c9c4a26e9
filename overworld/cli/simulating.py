"""`overworld simulate`."""

import contextlib
import dataclasses
import json
import logging
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gameplay.engine.tunables import make_tunables
from overworld.admin.logs import start_logging
from overworld.failure import FAILED, Failure, users_traceback
from overworld.loading import load_behaviour, load_game
from overworld.loadtest.page import check_destination, write_report
from overworld.loadtest.plan import mix_of, weighted
from overworld.settings import from_flags
from overworld.trials.report import html_report
from overworld.trials.trial import Outcome, Timeline, trial_class

_PROGRESS_EVERY = 50


@dataclasses.dataclass(frozen=True)
class Request:
    game: str
    players: int
    seconds: float
    faults: str
    bots: list[str]
    sets: list[str]
    shards: int | None = None

    def command(self, seed: int) -> str:
        words = ["overworld", "simulate", self.game, "--seed", str(seed)]
        words += ["--players", str(self.players), "--seconds", f"{self.seconds:.15g}"]
        words += ["--faults", self.faults] + ["--shards", str(self.shards)] * bool(self.shards)
        for flag, values in ("--bot", self.bots), ("--set", self.sets):
            words += [word for value in values for word in (flag, value)]
        return shlex.join(words)


def _outcomes(request: Request, seeds: range, timeline: Timeline | None) -> Iterator[Outcome]:
    game, mix = load_game(request.game), [weighted(spec) for spec in request.bots]
    kinds = [load_behaviour(spec) for spec, _ in mix] or [None]
    behaviours = [kinds[n] for n in mix_of([weight for _, weight in mix], request.players)]
    tunables = {g.path[1]: g.value for g in from_flags({}, tunables=("--set", request.sets))}
    try:
        make_tunables(game._blueprint().tunables, tunables, game.name)
    except ValueError as error:
        raise Failure(f"--set: {error}") from None
    for seed in seeds:
        try:
            trial = trial_class(request.shards)(
                game,
                seed=seed,
                faults=request.faults,
                behaviours=behaviours,
                tunables=tunables,
                shards=request.shards,
            )
        except Exception as error:
            raise Failure(
                f"{game.name} failed to start:\n{users_traceback(error)}", FAILED
            ) from None
        yield trial.run(request.seconds, timeline)


def run_simulate(request: Request, seeds: range, *, report: Path | None, as_json: bool) -> int:
    """Stops at the first seed with a violation. The report is of the last seed that ran."""
    if report is not None:
        check_destination(report)
    timeline: Timeline = {}
    start_logging("warning")
    logging.getLogger("overworld.links").setLevel(logging.ERROR)  # losing them is the point
    logging.getLogger("overworld.cluster").setLevel(logging.ERROR)
    totals = dict.fromkeys(("seeds", "ticks", "migrations", "resumes"), 0)
    found: dict[str, Any] = {}
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        for outcome in _outcomes(request, seeds, None if report is None else timeline):
            found = dataclasses.asdict(outcome)
            totals = {name: total + found.get(name, 1) for name, total in totals.items()}
            if report is not None:
                write_report(report, html_report(outcome, timeline, request.command(outcome.seed)))
                timeline.clear()
            if outcome.violations:
                break
            if totals["seeds"] % _PROGRESS_EVERY == 0:
                print(f"{totals['seeds']} of {len(seeds)} seeds, no violation", file=sys.stderr)
    found |= totals
    if found["violations"]:
        found["repeat"] = request.command(found["seed"])
        print(*found["violations"], sep="\n", file=sys.stderr)
        print(f"Repeat it with: {found['repeat']}", file=sys.stderr)
    if as_json:
        print(json.dumps(found, default=repr))
    else:
        for name in ("seed", "state_hash", *totals):
            print(f"{name:12}{found[name]}")
        if lent := found["lent_mid_task"]:
            print("lent mid-task:", ", ".join(f"{count} {name}" for name, count in lent.items()))
        for name, value in found["metrics"].items():
            print(f"{name:11} {value}")
        print(f"{len(found['violations']) or 'No'} violations")
    if report is not None:
        print(f"Report: {report}", file=sys.stderr)
    return FAILED if found["violations"] else 0
