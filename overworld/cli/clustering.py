"""`overworld cluster`: shards as child processes, each started again if it dies."""

import asyncio
import contextlib
import json
import logging
import os
import signal
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from overworld.admin.logs import start_logging
from overworld.cli.sharding import placement
from overworld.cli.signals import on_signals
from overworld.cluster.brokers.local_nats import as_a_child, local_nats
from overworld.failure import FAILED, Failure
from overworld.settings import Settings

log = logging.getLogger("overworld.cluster")

_RESTART_AFTER_S = 1.0


@dataclass(frozen=True)
class Plan:
    game: str
    shards: int
    nats: str | None
    store: Path | None
    settings: Settings
    passed: list[str]


class _Child:
    def __init__(self, plan: Plan, index: int, nats: str) -> None:
        self.process: asyncio.subprocess.Process | None = None
        self.ready: dict[str, Any] = {}
        self.is_ready, self.is_stopping = asyncio.Event(), False
        words = ["shard", plan.game, *plan.passed, "--expect", str(plan.shards), "--json"]
        ports = {"--port": plan.settings.port, "--admin-port": plan.settings.admin_port}
        for flag, first in ports.items():
            words += [] if first is None else [flag, str(first and first + index)]
        self._words, self._nats = words, nats

    async def keep(self) -> int:
        """Returns its exit status, once it is stopped or if its first start fails."""
        while not self.is_stopping:
            # The URL may hold a password, which anyone could read from a command line.
            process = self.process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "overworld", *self._words),
                env=os.environ | {"NATS_URL": self._nats},
                stdout=asyncio.subprocess.PIPE,
                **as_a_child(),
            )
            assert process.stdout is not None
            if self.is_stopping:
                self.signal(signal.SIGTERM)
            if line := await process.stdout.readline():
                self.ready = json.loads(line)
                self.is_ready.set()
            status = await process.wait()
            self.is_ready.clear()
            if self.is_stopping or not self.ready:
                return 0 if status == -signal.SIGTERM else status
            if status:
                log.warning("The shard at %s ended with %d.", self.ready["url"], status)
                await asyncio.sleep(_RESTART_AFTER_S)
        return 0

    def signal(self, number: int) -> None:
        if self.process is not None and self.process.returncode is None:
            self.process.send_signal(number)


async def _restart_in_turn(children: list[_Child], is_asked: asyncio.Event) -> None:
    while await is_asked.wait():
        is_asked.clear()
        for child in children:
            await child.is_ready.wait()
            child.is_ready.clear()
            child.signal(signal.SIGTERM)
            await child.is_ready.wait()
        log.info("Every shard has been restarted.")


def _ready_line(plan: Plan, children: list[_Child], as_json: bool) -> str:
    shards = [child.ready for child in children]
    url, first = shards[0]["url"], shards[0]
    if as_json:
        shared = {key: first[key] for key in ("url", "game", "cells", "why_whole")}
        own = [{key: each[key] for key in ("shard", "url", "admin", "pid")} for each in shards]
        return json.dumps(shared | {"shards": own})
    kept = "" if plan.nats or plan.store else " Without --store, nothing is kept when it stops."
    return (
        f"Serving {first['game']} on {len(shards)} shard{'s' * (len(shards) > 1)} at "
        f"{', '.join(each['url'] for each in shards)}. Play it at http{url.removeprefix('ws')}/\n"
        f"{placement(first)}{kept}"
    )


async def _supervise(plan: Plan, nats: str, as_json: bool) -> int:
    loop, signalled, hung_up = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()
    children = [_Child(plan, index, nats) for index in range(plan.shards)]

    def signal_all(number: int) -> None:
        for child in children:
            child.is_stopping = True
            child.signal(number)

    async def announce() -> None:
        for child in children:
            await child.is_ready.wait()
        print(_ready_line(plan, children, as_json), flush=True)
        await _restart_in_turn(children, hung_up)

    on_signals(lambda: loop.call_soon_threadsafe(signalled.set), lambda _: signal_all(9))
    if hasattr(signal, "SIGHUP"):
        loop.add_signal_handler(signal.SIGHUP, hung_up.set)
    keepers = [asyncio.create_task(child.keep()) for child in children]
    others = [asyncio.create_task(each) for each in (signalled.wait(), announce())]
    await asyncio.wait([*keepers, *others], return_when=asyncio.FIRST_COMPLETED)
    for task in others:
        task.cancel()
    signal_all(signal.SIGTERM)
    return max(status if status >= 0 else FAILED for status in await asyncio.gather(*keepers))


async def _run(plan: Plan, as_json: bool) -> int:
    async with contextlib.AsyncExitStack() as stack:
        if (nats := plan.nats) is None:
            folder = plan.store or Path(stack.enter_context(tempfile.TemporaryDirectory()))
            nats = await stack.enter_async_context(local_nats(folder.expanduser().absolute()))
        return await _supervise(plan, nats, as_json)


def run_cluster(plan: Plan, *, as_json: bool) -> int:
    if plan.nats and plan.store:
        raise Failure("--store is for a NATS server of the cluster's own, so it excludes --nats")
    port, admin_port = plan.settings.port, plan.settings.admin_port
    if max(port, admin_port or 0) + plan.shards > 65_536:
        raise Failure("each shard takes the next port, and the last would be past 65535")
    if port and admin_port and abs(port - admin_port) < plan.shards:
        raise Failure(
            f"each shard takes the next port, so those from {port} and the admin ports from "
            f"{admin_port} overlap. Give --admin-port {port + plan.shards} or more"
        )
    start_logging(plan.settings.log_level, plan.settings.log_format)
    return asyncio.run(_run(plan, as_json))
