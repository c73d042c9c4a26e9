"""Shards as processes of their own, seen as an operator sees them: by their admin ports."""

import asyncio
import contextlib
import functools
import itertools
import json
import os
import secrets
import sys
import tempfile
import urllib.request
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.results import Result
from overworld.cluster.brokers.local_nats import as_a_child, find_nats_server, local_nats
from overworld.failure import Failure
from overworld.inspector.charting import CLONE, POINT

T = TypeVar("T")

ROOT = Path(__file__).parent.parent.parent
ADMIN_TOKEN = secrets.token_hex(16)
_PATIENCE_S = 120
_STRIPS_M = (-1e6, 1000.0003, 1e6)


def needs_nats(run: Callable[[float], Iterator[Result]]) -> Callable[[float], Iterator[Result]]:
    """Without the program, the benchmark is one missed row, and those after it still run."""

    @functools.wraps(run)
    def guarded(seconds: float) -> Iterator[Result]:
        try:
            find_nats_server()
        except Failure:
            why = "not measured: nats-server is not installed; scripts/setup-operations fetches it"
            return iter([Result(f"`{run.__name__}`", why, "measured", is_met=False)])
        return run(seconds)

    return guarded


async def eventually(look: Callable[[], Awaitable[T]]) -> T:
    """Its first true result. The deadline only keeps a failure from hanging."""
    async with asyncio.timeout(_PATIENCE_S):
        while True:
            with contextlib.suppress(OSError):  # a shard's port is closed while it starts again
                if found := await look():
                    return found
            await asyncio.sleep(0.2)


@contextlib.asynccontextmanager
async def started(
    *arguments: object, prefix: Sequence[object] = (), **options: Any
) -> AsyncIterator[asyncio.subprocess.Process]:
    """An `overworld` command, which is killed at the end."""
    process = await asyncio.create_subprocess_exec(
        *map(str, (*prefix, sys.executable, "-m", "overworld", *arguments)),
        cwd=ROOT,
        env=os.environ | {"OVERWORLD_ADMIN_TOKEN": ADMIN_TOKEN},
        stdout=asyncio.subprocess.PIPE,
        **as_a_child() | options,
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def ready_line(process: asyncio.subprocess.Process) -> str:
    assert process.stdout is not None
    if not (line := await process.stdout.readline()):
        raise RuntimeError(f"a server ended with {await process.wait()} before it was ready")
    return line.decode()


class Post:
    """One shard, from what it printed. Requests are made in `threads`."""

    def __init__(self, ready: dict[str, Any], threads: Executor | None = None) -> None:
        self.url: str = ready["url"]
        self.pid: int = ready["pid"]
        self.admin: str = ready["admin"]
        self._threads = threads

    async def ask(self, path: str, body: object = None) -> bytes:
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.admin + path, data, headers)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def fetch() -> bytes:
            with direct.open(request, timeout=_PATIENCE_S) as response:
                return bytes(response.read())

        return await asyncio.get_running_loop().run_in_executor(self._threads, fetch)

    async def survey(self) -> Any:
        return json.loads(await self.ask("/api/cluster"))

    async def counters(self) -> Counter[str]:
        families = text_string_to_metric_families((await self.ask("/metrics")).decode())
        events = next(each for each in families if each.name == "overworld_events")
        return Counter({each.labels["event"]: int(each.value) for each in events.samples})

    async def own_ids(self, but: str = "") -> list[int]:
        """In strips, since a map of too many points is only a sample."""
        strips = [
            await self.ask(f"/inspect/map?left={left:f}&right={right - 1e-6:f}")
            for left, right in itertools.pairwise(_STRIPS_M)
        ]
        points = np.frombuffer(b"".join(strips), POINT)
        types = json.loads(await self.ask("/inspect/overview"))["types"]
        is_counted = np.array([each["name"] != but for each in types])[points["type"]]
        return [int(each) for each in points["id"][is_counted & (points["flags"] & CLONE == 0)]]


async def shared_out(posts: Sequence[Post]) -> Any:
    """Wait until these shards agree that they are all there is, each with cells, and one leads."""

    async def look() -> Any:
        first, *rest = [await post.survey() for post in posts]
        shards = first["shards"]
        is_all = len(shards) == len(posts) and all(s["is_present"] and s["cells"] for s in shards)
        is_agreed = all(each["owners"] == first["owners"] for each in rest)
        return first if is_all and is_agreed and any(s["is_lead"] for s in shards) else None

    return await eventually(look)


async def census(posts: Sequence[Post], but: str = "") -> list[int]:
    """The id of every entity, once for each shard that has it. The world is paused meanwhile.

    `but` names a type to leave out.
    """
    survey = await shared_out(posts)
    lead_url = next(shard["url"] for shard in survey["shards"] if shard["is_lead"])
    lead, before = next(post for post in posts if post.url == lead_url), list[Any]()

    async def look() -> list[list[int]] | None:
        found = [sorted(await post.own_ids(but)) for post in posts]
        before.append(found)
        return found if before[-4:] == [found] * 4 else None  # so that none is on its way

    await lead.ask("/api/pause", {})
    found = await eventually(look)
    await lead.ask("/api/resume", {})
    return sorted(each for ids in found or () for each in ids)


async def counters_of(posts: Sequence[Post]) -> Counter[str]:
    return sum([await post.counters() for post in posts], Counter[str]())


@contextlib.asynccontextmanager
async def fleet(game: str, shards: int, *options: object) -> AsyncIterator[list[Post]]:
    """A cluster on a NATS server of its own, once its world is shared out."""
    async with contextlib.AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        nats = await stack.enter_async_context(local_nats(folder))
        words = "shard", game, "--nats", nats, "--expect", shards, "--port", 0, "--admin-port", 0
        rest = "--json", "--log-level", "warning", *options
        processes = [await stack.enter_async_context(started(*words, *rest)) for _ in range(shards)]
        posts = [Post(json.loads(await ready_line(each))) for each in processes]
        await shared_out(posts)
        yield posts
