"""Running the Colyseus server and its bots as the two sides of an ordinary load test."""

import contextlib
import functools
import hashlib
import json
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.observers import RUSH_AFTER_S, residents_among
from client_sdk.bots.histogram import Histogram
from client_sdk.bots.sample import BYTES, BotSample
from netcore.eventloop import allow_sockets
from overworld.failure import FAILED, Failure
from overworld.loading import load_game
from overworld.loadtest.child import Parent, pin_to
from overworld.loadtest.plan import Plan
from overworld.loadtest.server_side import ServerSample

FOLDER = Path(__file__).with_name("colyseus")
_LEAST_NODE = 22


@functools.cache
def why_unavailable() -> str | None:
    """Install its packages, unless they are there. None if it can run."""
    version = "v0"
    if shutil.which("node") and shutil.which("npm"):
        version = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
    if int(version[1:].partition(".")[0]) < _LEAST_NODE:
        return f"it needs Node {_LEAST_NODE} or later, with npm, on PATH"
    stamp = FOLDER / "node_modules" / ".setup"
    wanted = hashlib.sha256((FOLDER / "package-lock.json").read_bytes()).hexdigest()
    if not stamp.is_file() or stamp.read_text() != wanted:
        command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        if subprocess.run(command, cwd=FOLDER, stdout=subprocess.DEVNULL).returncode:
            return "npm ci failed in benchmarks/colyseus"
        stamp.write_text(wanted)
    return None


@contextlib.contextmanager
def _node(
    script: str, plan: Plan, cores: list[int], **more: object
) -> Iterator[tuple[Any, Callable[[object], Any]]]:
    """Its first answer, and a way to ask for more. All its threads stay on `cores`."""
    game = load_game(plan.target)
    given = {name: each.value for name, each in plan.settings.tunables.items()}
    orders = {
        "size_m": game.size_m[0],
        "entities": game._blueprint().tunables(**given)._values["entities"],
        "worlds": plan.settings.worlds,
        "players": plan.players,
        "verified_bots": plan.verified_bots,
    }
    allow_sockets(2 * plan.players)  # a join takes an HTTP request, and then a link
    pin_to(cores)
    command = ["node", script, json.dumps(orders | more)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=FOLDER, stdin=pipe, stdout=pipe, text=True) as node:

        def hear() -> Any:
            assert node.stdout is not None
            if not (line := node.stdout.readline()):
                raise Failure(f"{script} ended early, with status {node.wait()}", FAILED)
            return json.loads(line)

        def ask(request: object) -> Any:
            print(json.dumps(request), file=node.stdin, flush=True)
            return hear()

        try:
            yield hear(), ask
        finally:
            node.kill()


async def host_colyseus(parent: Parent, plan: Plan, cores: list[int]) -> None:
    with _node("server.js", plan, cores) as (address, ask):
        parent.answer(address)
        while await parent.request():
            found = ask("sample")
            times = found["seconds"], found["ticks"], found["cpu_s"]
            tick_times = Histogram(found["tick_times_s"])
            parent.answer(ServerSample(*times, tick_times, peak_rss_mb=found["rss_mb"]))


async def drive_colyseus_bots(
    parent: Parent, plan: Plan, process: int, processes: int, cores: list[int], is_rush: bool
) -> None:
    rush = {"residents": residents_among(plan.players) if is_rush else plan.players}
    share = {"process": process, "processes": processes, "rush_after_s": RUSH_AFTER_S}
    with _node("bots.js", plan, cores, **rush, **share) as (ready, ask):
        parent.answer(ready)
        if (address := await parent.request()) is None:
            return
        ask(address)
        tick_hz = load_game(plan.target).tick_hz
        while await parent.request():
            found, sample = ask("sample"), BotSample.empty(plan.players, processes)
            for index, *traffic in found["traffic"]:
                sample.traffic[index, : BYTES + 1] = traffic
            sample.busy[process], sample.worst = found["busy"], found["worst"]
            sample.counts, sample.problems = Counter(found["counts"]), Counter(found["problems"])
            sample.tick_hz = tick_hz
            parent.answer(sample)
