"""`overworld bots` and `overworld loadtest`."""

import dataclasses
from pathlib import Path
from typing import Any

from netcore.limits import Limits
from overworld.cli.printing import Progress, print_result
from overworld.failure import FAILED
from overworld.loadtest.page import check_destination, write_report
from overworld.loadtest.plan import Plan
from overworld.loadtest.report import html_report
from overworld.loadtest.running import Run, run_load
from overworld.loadtest.search import largest_held
from overworld.loadtest.verdict import bot_figures, figures
from overworld.loadtest.wording import headline

_TRIAL_KEYS = (
    "players",
    "held",
    "tick_ms_p99",
    "server_cpu_ms_per_tick",
    "bots_cpu_share",
    "faults",
)


def run_bots(plan: Plan, *, as_json: bool) -> int:
    with Progress() as progress:
        run = run_load(plan, progress.show)
    found = bot_figures(run)
    line = (
        f"{found['joined']:,} of {plan.players:,} bots joined, and played for {run.measured_s:g} s"
    )
    print_result(found, line, as_json=as_json)
    return FAILED if found["faults"] else 0


def run_loadtest(plan: Plan, *, find_max: bool, report: Path | None, as_json: bool) -> int:
    if report is not None:
        check_destination(report)
    with Progress() as progress:
        if find_max:
            run, found = _find_max(plan, progress)
        else:
            run = run_load(plan, progress.show)
            found = figures(run)
    print_result(found, headline(found), as_json=as_json)
    if report is not None:
        write_report(report, html_report(run, found))
        progress.say(f"Report: {report}")
    return 0 if found["held"] else FAILED


def _find_max(plan: Plan, progress: Progress) -> tuple[Run, dict[str, Any]]:
    """The run with the largest load that was held or, if none was, with the smallest tried."""
    runs: dict[int, tuple[Run, dict[str, Any]]] = {}

    def is_held(players: int) -> bool:
        run = run_load(dataclasses.replace(plan, players=players), progress.show)
        found = figures(run)
        if run.was_interrupted:
            raise KeyboardInterrupt
        runs[players] = run, found
        progress.say(f"{players:,} players: {'; '.join(found['faults']) or 'held'}")
        return bool(found["held"])

    most = plan.settings.make_limits(players=max(Limits.players, plan.players)).players
    best = largest_held(plan.players, most, is_held)
    run, found = runs[best or min(runs)]
    failed = [trial for players, (_, trial) in sorted(runs.items()) if players > best]
    notes = list(found["notes"])
    if not failed:
        notes.append(f"The search stopped at the limit `players`, {most:,}; --limit raises it.")
    elif failed[0]["generator_saturated"] and not found["generator_saturated"]:
        notes.append(
            f"The load generator was saturated at {failed[0]['players']:,} players, "
            "so the server may hold more."
        )
    trials = [{key: trial[key] for key in _TRIAL_KEYS} for _, trial in runs.values()]
    return run, found | {"max_players": best, "trials": trials, "notes": notes}
