"""Run the benchmarks and print the tables of docs/benchmarks.md. A missed target exits with 1."""

import argparse
import os
import platform
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from benchmarks import (
    agents,
    baking,
    crossing,
    emergence,
    hostile,
    in_memory,
    minds,
    on_sockets,
    physics,
    replays,
    rivals,
    rooms,
    saving,
    soak,
    town,
    traffic,
    viewer,
    wildlife,
)
from benchmarks.cluster import borders, chaos, cost
from benchmarks.on_node import why_unavailable
from benchmarks.publishing import publish
from benchmarks.results import Comparison, Result

R = TypeVar("R", Result, Comparison)

RIVALS = {run.__name__: run for run in rivals.ALL}
BENCHMARKS = {
    run.__name__: run
    for run in (
        on_sockets.thousand,
        on_sockets.tasks,
        hostile.hostile,
        in_memory.scaling,
        in_memory.still,
        viewer.viewer,
        agents.agents,
        rooms.idle_rooms,
        rooms.room_churn,
        rooms.lockstep,
        replays.recording,
        replays.seeking,
        saving.saving,
        traffic.traffic,
        crossing.crossing,
        minds.minds,
        emergence.emergence,
        physics.physics,
        wildlife.wildlife,
        baking.baking,
        borders.cluster_borders,
        borders.cluster_deaths,
        chaos.cluster_chaos,
        cost.cluster_cpu,
        town.town,
        town.detail,
    )
}


def _printed(results: Iterable[R]) -> list[R]:
    shown: list[R] = []
    for result in results:
        print(result.row() if shown else f"\n{result.HEAD}\n{result.row()}", flush=True)
        shown.append(result)
    return shown


def main() -> int:
    known = {name: run.__doc__ for name, run in (*RIVALS.items(), *BENCHMARKS.items())}
    known = {"rivals": f"The next {len(RIVALS)}, whose table and plot go in the docs.", **known}
    known["soak"] = soak.soak.__doc__
    listing = "\n".join(f"  {name:17}{summary}" for name, summary in known.items())
    parser = argparse.ArgumentParser(
        "scripts/bench",
        description=__doc__,
        epilog=f"benchmarks:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all but soak")
    parser.add_argument("--seconds", type=float, default=10, help="the length of a run on sockets")
    parser.add_argument(
        "--scale", type=float, default=1, help="try the rivals with this share of their players"
    )
    parser.add_argument("--minutes", type=float, default=soak.MINUTES, help="the soak's length")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(known):
        parser.error(f"there is no benchmark {name!r}; there are: {', '.join(known)}")
    if not (arguments.seconds > 0 and arguments.minutes > 0 and 0 < arguments.scale <= 1):
        parser.error("--seconds and --minutes must be above 0, and --scale above 0 and at most 1")

    machine = f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores"
    print(machine)
    names = arguments.names or ["rivals", *BENCHMARKS]
    chosen = [run for name, run in RIVALS.items() if name in names or "rivals" in names]
    size = rivals.Size(0.4 * arguments.seconds, arguments.scale)  # they are many
    compared = _printed(row for run in chosen for row in run(size))
    if "rivals" in names and arguments.scale == 1 and why_unavailable() is None:
        publish(compared, machine, Path(__file__).parent.parent / "docs")
    others = [BENCHMARKS[name] for name in names if name in BENCHMARKS]
    results = _printed(row for run in others for row in run(arguments.seconds))
    results += _printed(soak.soak(60 * arguments.minutes)) if "soak" in names else []
    return int(not (all(row.is_met for row in compared) and all(row.is_met for row in results)))


if __name__ == "__main__":
    sys.exit(main())
