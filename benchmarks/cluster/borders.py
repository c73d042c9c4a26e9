"""Real shards and real links: what players notice of a border, and of a shard's death."""

import asyncio
import contextlib
import os
import signal
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence

import numpy as np

import overworld as ow
from benchmarks.cluster.commuters import Commuter, Sightings
from benchmarks.cluster.fleet import ROOT, Post, census, counters_of, fleet, needs_nats, shared_out
from benchmarks.results import Result
from netcore import eventloop
from overworld.loading import load_game

ARENA = str(ROOT / "examples/arena/game.py")
# A game, its bots, and its crossings on each count of shards. `roam`'s borders are a long walk.
_RUNS = (("roam", 60, 300), ("herd", 30, 2350), (ARENA, 20, 2350))
_FAULTS = ("entities_doubled", "game_errors", "server_errors", "suspends", "shards_inherited")
_DEATHS = 3


@contextlib.asynccontextmanager
async def _joined(posts: Sequence[Post], count: int) -> AsyncIterator[list[ow.Client]]:
    async with contextlib.AsyncExitStack() as stack:
        clients = [ow.connect(posts[n % len(posts)].url, name=f"bot-{n}") for n in range(count)]
        yield [await stack.enter_async_context(each) for each in clients]


def _strays(before: list[int], after: list[int]) -> int:
    """How many entities are lost, new or doubled."""
    lost, extra = Counter(set(before)) - Counter(after), Counter(after) - Counter(set(before))
    return lost.total() + extra.total()


async def _commute(
    spec: str, shards: int, bots: int, crossings: int
) -> tuple[Sightings, Counter[str]]:
    game, seen = load_game(spec), Sightings()
    async with fleet(spec, shards) as posts, _joined(posts, bots) as clients:
        before, survey = await census(posts), await posts[0].survey()
        async with asyncio.timeout(60 + crossings / 2), asyncio.TaskGroup() as group:
            walks = [group.create_task(Commuter(c, game, seen).walk(survey)) for c in clients]
            while len(seen.crossing_gaps_s) < crossings:
                await asyncio.sleep(1)
                survey.update(await posts[0].survey())
            for walk in walks:
                walk.cancel()
        strays = _strays(before, await census(posts))
        return seen, await counters_of(posts) + Counter(strays=strays)


def _p99_ms(gaps_s: list[float]) -> float:
    return float(np.percentile(gaps_s, 99)) * 1000


@needs_nats
def cluster_borders(seconds: float) -> Iterator[Result]:
    """10,000 crossings by bots in `roam`, `herd` and the arena, each on 2 and on 4 shards."""
    gaps_s: list[float] = []
    for game, bots, crossings in _RUNS:
        for shards in (2, 4):
            seen, counted = eventloop.run(
                _commute(game, shards, bots, round(crossings * seconds / 10))
            )
            gaps_s += seen.crossing_gaps_s
            faults = [f"{name} {counted[name]}" for name in _FAULTS if counted[name]]
            name, count = load_game(game).name, len(seen.crossing_gaps_s)
            yield Result(
                f"`{name}` on {shards} shards, {count:,} crossings",
                f"{counted['strays']} entities lost or doubled in "
                f"{counted['entities_handed_over']:,} hand-offs; {len(seen.vanished)} vanished; "
                f"p99 gap {_p99_ms(seen.crossing_gaps_s):.0f} ms, and "
                f"{_p99_ms(seen.other_gaps_s):.0f} ms at other times"
                + "".join(f"; {each}" for each in faults + seen.vanished[:3]),
                "none",
                not (counted["strays"] or seen.vanished or faults),
            )
    yield Result(
        f"the gap in a player's snapshots, in all {len(gaps_s):,} crossings",
        f"{1000 * np.median(gaps_s):.0f} ms p50, {_p99_ms(gaps_s):.0f} ms p99",
        "p99 under 150 ms",
        _p99_ms(gaps_s) < 150,
    )


async def _wait_to_resume(client: ow.Client, killed_s: float) -> float:
    """Until it has an avatar and a snapshot from the shard that has it now."""
    resumed = client._uplink.welcome
    async for _ in client.ticks():
        if client._uplink.welcome is not resumed and client.me is not None:
            break
    return time.perf_counter() - killed_s


async def _kill_in_turn() -> tuple[list[float], int]:
    async with fleet("roam", _DEATHS + 1) as posts, _joined(posts, 100) as clients:
        before, waits_s = await census(posts), []
        for _ in range(_DEATHS):
            await asyncio.sleep(3)
            shards = (await shared_out(posts))["shards"]
            lead_url = next(each["url"] for each in shards if each["is_lead"])
            lead = next(post for post in posts if post.url == lead_url)
            port = int(lead_url.rpartition(":")[2])
            its_own = [each for each in clients if each._uplink.link.uri.port == port]
            os.kill(lead.pid, signal.SIGKILL)
            posts.remove(lead)
            killed_s = time.perf_counter()
            waits_s += await asyncio.gather(*(_wait_to_resume(each, killed_s) for each in its_own))
        return waits_s, _strays(before, await census(posts))


@needs_nats
def cluster_deaths(seconds: float) -> Iterator[Result]:
    """`roam` with 100 players on 4 shards, whose lead is killed three times."""
    waits_s, strays = eventloop.run(_kill_in_turn())
    yield Result(
        f"play resumes after a shard's death, for {len(waits_s)} players in {_DEATHS} deaths",
        f"in {np.median(waits_s):.1f} s p50, {max(waits_s):.1f} s at worst; "
        f"{strays} entities lost or doubled",
        "within 10 s",
        max(waits_s) < 10 and not strays,
    )
