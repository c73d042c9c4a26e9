"""Running workers, and catching what a worker cannot report: its own death, or a hang."""

import contextlib
import json
import math
import os
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from fuzzing.slate import Slate

HANG_CPU_S = 1.5  # in CPU time, so that a busy machine makes no case look like one
_HANG_WALL_S = 120.0  # for one that waits for good
_TESTS = Path(__file__).parents[1]


@dataclass
class Fault:
    kind: str
    details: str
    case: bytes


@dataclass
class Outcome:
    name: str
    cases: int = 0
    taken: int = 0
    cpu_s: float = 0.0
    faults: dict[str, Fault] = field(default_factory=dict)  # the smallest, by where it failed


def fuzz(cases, *, seed=1, seconds=math.inf, is_guided=False, checks_all=False):
    """Yields an Outcome for each target that `cases` has a count for.

    Atheris guides one target in a worker. `checks_all` is `everywhere` of `check_bounds`.
    """
    left = dict(cases)
    while left:
        with tempfile.TemporaryDirectory() as folder:
            plan = {
                "seed": seed,
                "seconds": seconds,
                "is_guided": is_guided,
                "checks_all": checks_all,
            }
            for outcome in _run_worker(plan | {"cases": left, "folder": folder}, Path(folder)):
                del left[outcome.name]
                yield outcome


def _run_worker(plan, folder):
    slate = Slate(folder / "slate")
    paths = [str(_TESTS), str(_TESTS.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    # Each further arena of malloc would look like a large allocation.
    settings = {
        "PYTHONPATH": os.pathsep.join(paths),
        "MALLOC_ARENA_MAX": "1",
        "TMPDIR": str(folder),
    }
    command = [sys.executable, "-m", "fuzzing.worker", json.dumps(plan)]
    (folder / "news").touch()
    with (folder / "out").open("w") as out:
        worker = psutil.Popen(command, stdout=out, stderr=out, env=os.environ | settings)
    try:
        has_hung = _watch(worker, slate)
    finally:
        with contextlib.suppress(psutil.Error):
            for process in (*worker.children(recursive=True), worker):
                process.kill()
        worker.wait()
    outcome, errors = None, (folder / "out").read_text(errors="replace")[-3000:]
    for news in map(json.loads, (folder / "news").read_text().splitlines()):
        if "starting" in news:
            outcome = Outcome(news["starting"])
        elif "fault" in news:
            case = bytes.fromhex(news["case"])
            outcome.faults[news["where"]] = Fault(news["fault"], news["details"], case)
        else:
            vars(outcome).update(news)
            yield outcome
            outcome = None
    if outcome is not None and slate.case:
        kind = "hang" if has_hung else "crash"
        outcome.cases, outcome.taken = slate.counts
        outcome.faults["the process"] = Fault(kind, errors, slate.case)
        yield outcome
    elif worker.returncode:
        raise RuntimeError(f"a worker failed before its first case:\n{errors}")


def _watch(worker, slate):
    """Until it ends. True if one case has gone on for too long."""
    seen = since = None
    while worker.poll() is None:
        time.sleep(0.2)
        if not slate.is_timed or slate.counts != seen:
            seen, since = slate.counts, None
            continue
        with contextlib.suppress(psutil.Error):
            cpu_s = sum(sum(each.cpu_times()[:2]) for each in (worker, *worker.children()))
            since = since or (cpu_s, time.monotonic())
            if cpu_s - since[0] > HANG_CPU_S or time.monotonic() - since[1] > _HANG_WALL_S:
                return True
    return False
