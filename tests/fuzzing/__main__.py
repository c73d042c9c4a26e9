"""Fuzz Overworld's parsers. A case that fails is kept for the tests, and the status is then 1."""

import argparse
import math
import secrets
import sys

from fuzzing.target import TARGETS, keep
from fuzzing.watching import fuzz


def main():
    parser = argparse.ArgumentParser("scripts/fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(TARGETS)}")
    parser.add_argument("--cases", type=int, default=1_000_000, help="for each; by default 1000000")
    parser.add_argument("--seconds", type=float, default=math.inf, help="the most CPU for each")
    parser.add_argument("--seed", type=int, default=1 + secrets.randbelow(10**9))
    parser.add_argument(
        "--only-readers",
        action="store_true",
        help="check bounds only in the kernels that read outside bytes, which compiles sooner",
    )
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(TARGETS):
        parser.error(f"there is no parser {name!r}; there are: {', '.join(TARGETS)}")

    print(f"Seed {arguments.seed}\n\n| parser | cases | taken as valid | CPU | faults |")
    print("| --- " * 5 + "|", flush=True)
    has_failed = False
    for name in arguments.names or TARGETS:
        plan = {"seed": arguments.seed, "seconds": arguments.seconds, "is_guided": True}
        (found,) = fuzz({name: arguments.cases}, **plan, checks_all=not arguments.only_readers)
        figures = f"{found.cases:,} | {found.taken / found.cases:.0%} | {found.cpu_s:.0f} s"
        print(f"| {name} | {figures} | {len(found.faults)} |", flush=True)
        for fault in found.faults.values():
            has_failed = True
            path = keep(name, fault.case)
            print(f"\nA {fault.kind}, kept as {path}\n{fault.details}", file=sys.stderr, flush=True)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
