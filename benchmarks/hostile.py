"""Honest bots beside clients that flood, stall or send garbage, all on loopback."""

import asyncio
import contextlib
import itertools
from collections.abc import Awaitable, Callable, Iterator
from random import Random

from benchmarks.on_sockets import held
from benchmarks.results import Result
from netcore.client_link import parse_url
from netcore.framing import client_frame
from netcore.handshake import Hello
from netcore.messages import PING, Kind, pack_message
from overworld.loadtest.child import Child, Parent, pin_to
from overworld.loadtest.plan import Plan
from overworld.loadtest.running import Run, Step, run_load
from overworld.loadtest.verdict import figures
from overworld.settings import Settings
from replication.netobjects.wire import ACK

_HONEST, _HOSTILE = 500, 100
_BACK_AFTER_S = 1.0  # from being thrown out
_UPGRADE = (
    b"GET / HTTP/1.1\r\nHost: bench\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
_PING = client_frame(PING.pack(Kind.PING, 0))
# The ends that each sort must come to, or it has not done what it is here for
_ENDS = {
    "flooding": ("closed_flood", "closed_too_big"),
    "stalling": ("closed_silent", "closed_not_reading", "closed_handshake_timeout"),
    "garbage": ("closed_bad_frame", "closed_bad_message", "closed_bad_handshake"),
}


class _Rogue:
    """Each of its acts goes on until the server hangs up."""

    def __init__(self, streams: tuple[asyncio.StreamReader, asyncio.StreamWriter], seed: int):
        (self._reader, self._writer), self._random = streams, Random(seed)

    async def _join(self) -> None:
        self._writer.write(_UPGRADE + client_frame(Hello("rogue").pack()))
        await self._reader.readuntil(b"schema_hash")

    async def _repeat(self, make: Callable[[int], bytes], every_s: float) -> None:
        reading = asyncio.create_task(self._read_to_the_end())
        try:
            for turn in itertools.count():
                self._writer.write(make(turn))
                await self._writer.drain()
                if (await asyncio.wait([reading], timeout=every_s))[0]:
                    return
        finally:
            reading.cancel()

    async def _read_to_the_end(self) -> None:
        with contextlib.suppress(OSError):
            while await self._reader.read(1 << 16):
                pass

    async def flood_inputs(self) -> None:
        await self._join()
        burst = client_frame(ACK.pack(Kind.INPUT, 0)) * 5000
        await self._repeat(lambda _: burst, 0.01)

    async def flood_bytes(self) -> None:
        await self._join()
        big = "x" * 60_000
        await self._repeat(
            lambda turn: client_frame(pack_message(Kind.COMMAND, [turn + 1, "none", big])), 0.01
        )

    async def flood_within_the_limit(self) -> None:
        await self._join()
        await self._repeat(lambda _: _PING * 19, 0.1)

    async def stall_in_the_handshake(self) -> None:
        await self._repeat(lambda turn: _UPGRADE[turn : turn + 1], 0.5)

    async def stall_in_a_frame(self) -> None:
        await self._join()
        self._writer.write(_PING[:-1])
        await self._read_to_the_end()

    async def stop_reading(self) -> None:
        await self._join()
        self._writer.transport.pause_reading()  # type: ignore[attr-defined]
        while True:
            self._writer.write(_PING)
            await self._writer.drain()
            await asyncio.sleep(0.5)

    async def garble_the_handshake(self) -> None:
        await self._repeat(lambda _: self._random.randbytes(1000), 0.05)

    async def garble_frames(self) -> None:
        await self._join()
        await self._repeat(lambda _: self._random.randbytes(1000), 0.05)

    async def garble_messages(self) -> None:
        await self._join()
        kind = bytes([self._random.choice(list(Kind))])
        await self._repeat(lambda _: client_frame(kind + self._random.randbytes(100)), 0.05)


_ACTS: list[Callable[[_Rogue], Awaitable[None]]] = [
    act for name, act in vars(_Rogue).items() if not name.startswith("_")
]


async def _misbehave(url: str, index: int, count: int) -> None:
    uri = parse_url(url)
    await asyncio.sleep(_BACK_AFTER_S * index / count)
    for seed in itertools.count(index, count):
        with contextlib.suppress(OSError, EOFError, asyncio.LimitOverrunError):
            streams = await asyncio.open_connection(uri.host, uri.port)
            try:
                await _ACTS[index % len(_ACTS)](_Rogue(streams, seed))
            finally:
                streams[1].transport.abort()
        await asyncio.sleep(_BACK_AFTER_S)


async def _drive_rogues(parent: Parent, count: int, cores: list[int]) -> None:
    pin_to(cores)
    parent.answer("ready")
    if url := await parent.request():
        rogues = [asyncio.create_task(_misbehave(url, index, count)) for index in range(count)]
        await parent.request()
        for rogue in rogues:
            rogue.cancel()


def measure(honest: int, rogues: int, seconds: float) -> Iterator[Result]:
    settings = Settings(port=0, seed=1, log_level="error")  # each rogue would get a warning
    plan, has_begun = Plan("roam", honest, seconds, settings=settings), False

    def begin_once_joined(run: Run) -> None:
        nonlocal has_begun
        if run.step is Step.WARMING_UP and not has_begun:
            has_begun = True
            child.ask(run.url)

    with Child("the rogues", "warning", _drive_rogues, rogues, plan.share_cores()[1][0]) as child:
        child.answer()
        found = figures(run_load(plan, begin_once_joined))
    yield held(f"`roam`, {honest} honest players beside {rogues} hostile ones", found)
    ends = {sort: sum(found["counters"].get(n, 0) for n in _ENDS[sort]) for sort in _ENDS}
    said = ", ".join(f"{count:,} for {sort}" for sort, count in ends.items())
    yield Result("links that it closed", said, "some of each", all(ends.values()))


def hostile(seconds: float) -> Iterator[Result]:
    """`roam` with 500 honest players, beside 100 that flood, stall or send garbage."""
    return measure(_HONEST, _HOSTILE, 3 * seconds)
