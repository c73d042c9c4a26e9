"""Run the benchmarks and print the table of docs/benchmarks.md. Exits with 1 on a missed target."""

import argparse
import os
import platform
import sys

from benchmarks import (
    agents,
    baking,
    crossing,
    emergence,
    in_memory,
    minds,
    on_sockets,
    physics,
    replays,
    rooms,
    saving,
    town,
    traffic,
    viewer,
    wildlife,
)

BENCHMARKS = {
    run.__name__: run
    for run in (
        on_sockets.thousand,
        on_sockets.against_bare,
        on_sockets.tasks,
        on_sockets.crowd,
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
        town.town,
        town.detail,
    )
}


def main() -> int:
    listing = "\n".join(f"  {name:14}{run.__doc__}" for name, run in BENCHMARKS.items())
    parser = argparse.ArgumentParser(
        "scripts/bench",
        description=__doc__,
        epilog=f"benchmarks:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all")
    parser.add_argument("--seconds", type=float, default=10, help="the length of a run on sockets")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {name!r}; there are: {', '.join(BENCHMARKS)}")

    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    print("| workload | measured | target | |\n| --- | --- | --- | --- |", flush=True)
    all_met = True
    for name in arguments.names or BENCHMARKS:
        for result in BENCHMARKS[name](arguments.seconds):
            print(result.row(), flush=True)
            all_met &= result.is_met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
