"""The soak's players, who join, stall, lose their links, and leave or vanish, over and over."""

import asyncio
import contextlib
import re
import time
from collections import Counter
from random import Random

from client_sdk.bots.swarm import JOIN_TIMEOUT_S, join_lightly
from client_sdk.bots.wander import Wander
from client_sdk.client import Client
from client_sdk.dialing import Dialer
from client_sdk.errors import Disconnected
from client_sdk.mirror import compile_mirror
from client_sdk.ticker import Ticker
from client_sdk.uplink import Uplink
from netcore.eventloop import allow_sockets
from netcore.handshake import Hello
from overworld.loadtest.child import Parent, pin_to
from overworld.loadtest.plan import VERIFIED_BOTS

_MOST_SPELL_S = 30.0  # of plain play, between two mishaps
_STALLS_S = (0.3, 2.0, 7.0)  # the last outlasts `silence_s`, so it ends in a resume
_LOOK_EVERY_S = 0.5


class _Player:
    def __init__(self, url: str, index: int, spell_s: float, counts: Counter[str]) -> None:
        self._url, self._index, self._spell_s, self._counts = url, index, spell_s, counts
        self._random = Random(index)

    async def live(self) -> None:
        while True:
            await asyncio.sleep(self._random.uniform(0, min(2, self._spell_s)))
            try:
                await self._visit()
            except Disconnected as refusal:
                self._count_fault("refused", refusal.reason)
                await asyncio.sleep(self._spell_s / 3)

    def _count_fault(self, kind: str, reason: str) -> None:
        """Reasons that differ only in their figures count as one."""
        self._counts[f"{kind}: {re.sub('[0-9]+', 'N', reason)}"] += 1

    async def _visit(self) -> None:
        is_verified = self._index < VERIFIED_BOTS
        hello = Hello(f"bot-{self._index}", audit=is_verified)
        client = Client(self._url, hello, None, JOIN_TIMEOUT_S) if is_verified else None
        uplink = client._uplink if client else Uplink(self._url, hello, time.perf_counter)
        dialer = client._dialer if client else Dialer(uplink)
        if client is None:
            Ticker(uplink)
        try:
            await (client.__aenter__() if client else join_lightly(uplink, dialer))
            self._counts["joins"] += 1
            await self._play(uplink)
        finally:
            self._counts["resumes"] += uplink.resumes
            if client is not None:
                self._counts.update({n: client._counters[n] for n in ("audits", "mismatches")})
            await dialer.hang_up()

    async def _play(self, uplink: Uplink) -> None:
        wander = Wander(self._index, self._index)
        while True:
            until_s = time.perf_counter() + self._random.uniform(0, self._spell_s)
            while (now_s := time.perf_counter()) < until_s or not uplink.is_synced:
                if uplink.closure is not None:
                    self._count_fault("dropped", uplink.closure.reason)
                    return
                if now_s >= wander.turn_at_s:
                    uplink.controls.set(wander.turn(uplink.controls.input_class, now_s))
                await asyncio.sleep(_LOOK_EVERY_S)
            mishap = self._random.choice(["stalls", "stalls", "cuts", "cuts", "leaves", "vanishes"])
            self._counts[mishap] += 1
            if mishap == "stalls":
                await self._stall(uplink)
            elif mishap != "leaves":
                uplink.link.abort()
            if mishap in ("leaves", "vanishes"):
                return

    async def _stall(self, uplink: Uplink) -> None:
        """It neither reads nor sends, like a process that has been stopped."""
        transport = uplink.link.transport
        transport.pause_reading()
        vars(uplink)["tick"] = lambda: None
        try:
            await asyncio.sleep(self._random.choice(_STALLS_S))
        finally:
            del vars(uplink)["tick"]
            with contextlib.suppress(RuntimeError):  # it has been closed
                transport.resume_reading()


async def drive(parent: Parent, players: int, seconds: float, cores: list[int]) -> None:
    """Play from the first request, which is the URL, to the second. Then answer with the counts."""
    allow_sockets(2 * players)
    compile_mirror()
    pin_to(cores)
    parent.answer("ready")
    if (url := await parent.request()) is None:
        return
    counts: Counter[str] = Counter()
    spell_s = min(_MOST_SPELL_S, seconds / 10)
    lives = [asyncio.create_task(_Player(url, n, spell_s, counts).live()) for n in range(players)]
    await parent.request()
    for life in lives:
        life.cancel()
    for ending in await asyncio.gather(*lives, return_exceptions=True):
        if isinstance(ending, Exception):
            raise ending
    parent.answer(counts)
