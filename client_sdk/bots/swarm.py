"""Many bots on one event loop.

A bot that runs a user's behaviour, takes authority or is checked against the server is a full
Client. Any other is a bare Uplink: it moves, acknowledges and counts, and decodes nothing.
Past the first hundred, such bots do not time their inputs, and leave most ticks to a Routine.
"""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from client_sdk.bots.histogram import Histogram
from client_sdk.bots.routine import Routine
from client_sdk.bots.sample import SNAPSHOTS, TICKS, BotSample
from client_sdk.bots.wander import Wander
from client_sdk.client import Client
from client_sdk.credentials import Credentials
from client_sdk.dialing import Dialer
from client_sdk.errors import Disconnected
from client_sdk.uplink import Uplink
from gameplay.engine.game import Game
from gameplay.engine.guard import Guard
from gameplay.engine.systems import name_of
from netcore.clock import TickClock
from netcore.closing import CloseCode, Closure
from netcore.faults import Link
from netcore.handshake import Hello

Behaviour = Callable[[Client], Awaitable[object]]

JOIN_TIMEOUT_S = 30.0
_JOINING_AT_ONCE = 256
_SHIFTS = 25  # real players send at any moment of a tick, so light bots take turns through it
_TIMED_BOTS = 100
_CLIENT_COUNTS = ("audits", "mismatches", "entities_checked", "entities_waiting")


@dataclass(frozen=True)
class Role:
    """One bot of a run."""

    index: int
    world: str
    behaviour: Behaviour | None  # None wanders
    is_verified: bool
    join_after_s: float
    takes_authority: bool = False
    credentials: Credentials = field(default_factory=Credentials)


@dataclass(slots=True)
class _Bot:
    index: int
    uplink: Uplink
    dialer: Dialer
    client: Client | None
    wander: Wander | None
    read: tuple[float, ...] = ()  # its time, snapshots, bytes, tick and sleep at the last sample
    was_audited: bool = False
    resumes: int = 0  # at the last sample
    routine: Routine | None = None

    def tick(self, now_s: float) -> None:
        uplink, wander = self.uplink, self.wander
        assert wander is not None
        if now_s >= wander.turn_at_s:
            uplink.controls.set(wander.turn(uplink.controls.input_class, now_s))
            uplink.stir()
        if self.client is not None:  # which keeps its own time
            return
        uplink.tick()
        if uplink.input_latencies_s is None and uplink.is_up:
            if self.routine is None or self.routine.link is not uplink.link:
                self.routine = Routine(uplink)
            self.routine.turn_on(now_s, wander.turn_at_s)

    def reading(self, now_s: float) -> tuple[float, ...]:
        uplink = self.uplink
        if self.routine is not None:
            self.routine.report()
        return (
            now_s,
            uplink.snapshots,
            uplink.bytes_received,
            uplink.tick_at(now_s),
            uplink.slept_s(now_s),
        )


class Swarm:
    def __init__(
        self, url: str, roles: Sequence[Role], game: Game | None, faults: Link | None = None
    ) -> None:
        self._faults = faults
        self._losses: list[Closure] = []
        self._url = url
        self._roles = roles
        self._game = game
        self._bots: dict[int, _Bot] = {}
        self._shifts: list[list[_Bot]] = [[] for _ in range(_SHIFTS)]
        self._tasks: list[asyncio.Task[None]] = []
        self._tick_hz = 0.0
        self._gate = asyncio.Semaphore(_JOINING_AT_ONCE)
        self._counts: Counter[str] = Counter()
        self._problems: Counter[str] = Counter()
        self._input_latencies_s: list[float] = []
        self._command_latencies_s: defaultdict[str, list[float]] = defaultdict(list)
        self._command_errors: Counter[str] = Counter()
        self._guard = Guard("in a bot", time.perf_counter, self._counts, raises=False)
        self._busy = (time.process_time(), time.perf_counter())

    def start(self) -> None:
        asyncio.get_running_loop().set_exception_handler(self._on_stray_error)
        self._tasks += [asyncio.create_task(self._play(role)) for role in self._roles]

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*(bot.dialer.hang_up() for bot in self._bots.values()))

    def take_sample(self, sample: BotSample, process: int) -> BotSample:
        """Fill an empty sample with what has happened since the last one."""
        now_s = time.perf_counter()
        for bot in list(self._bots.values()):
            before, bot.read = bot.read, bot.reading(now_s)
            sample.traffic[bot.index] = [
                new - old for new, old in zip(bot.read, before, strict=True)
            ]
            if sample.traffic[bot.index, TICKS] < 0:  # it was moved to a younger world
                sample.traffic[bot.index, TICKS] = sample.traffic[bot.index, SNAPSHOTS]
            if bot.client is not None:
                self._collect_counts(bot, bot.client._counters)
            self._counts["resumes"] += bot.uplink.resumes - bot.resumes
            bot.resumes = bot.uplink.resumes
            if (closure := bot.uplink.closure) is not None:
                del self._bots[bot.index]
                if closure.code == CloseCode.NORMAL and not closure.by_peer:
                    self._counts["left"] += 1
                elif not closure.is_loss and closure.code != CloseCode.SESSION_GONE:
                    self._losses.append(closure)  # the others were counted when the link was lost
        # A lost link is a drop even if it is resumed, since a real player would have felt it.
        self._counts["dropped"] += len(self._losses)
        self._problems.update(Disconnected.of(closure).reason for closure in self._losses)
        self._losses.clear()
        before_busy, self._busy = self._busy, (time.process_time(), now_s)
        sample.busy[process] = [new - old for new, old in zip(self._busy, before_busy, strict=True)]
        sample.counts, sample.problems = +self._counts, +self._problems
        sample.command_errors, sample.tick_hz = +self._command_errors, self._tick_hz
        sample.input_latency = Histogram(self._input_latencies_s)
        sample.command_latency = {n: Histogram(s) for n, s in self._command_latencies_s.items()}
        for taken in self._counts, self._problems, self._command_errors, self._command_latencies_s:
            taken.clear()
        self._input_latencies_s.clear()
        return sample

    def _collect_counts(self, bot: _Bot, counters: Counter[str]) -> None:
        if counters["audits"] and not bot.was_audited:
            bot.was_audited = True
            self._counts["verified"] += 1
        for name in (*_CLIENT_COUNTS, "game_errors"):
            self._counts[name] += counters.pop(name, 0)

    async def _play(self, role: Role) -> None:
        await asyncio.sleep(role.join_after_s)
        hello = Hello(
            f"bot-{role.index + 1}",
            role.world,
            role.is_verified,
            takes_authority=role.takes_authority,
        )
        is_light = role.behaviour is None and not (role.is_verified or role.takes_authority)
        client = None if is_light else Client(self._url, hello, self._game, JOIN_TIMEOUT_S)
        uplink = client._uplink if client else Uplink(self._url, hello, time.perf_counter)
        dialer = client._dialer if client else Dialer(uplink)
        dialer.faults, uplink.credentials = self._faults, role.credentials
        try:
            async with self._gate:
                await (client.__aenter__() if client else join_lightly(uplink, dialer))
        except Disconnected as refusal:
            self._counts["refused"] += 1
            self._problems[refusal.reason] += 1
            return
        assert uplink.welcome is not None
        schema = uplink.welcome.schema
        wander = Wander(role.index, role.index) if role.behaviour is None else None
        bot = self._bots[role.index] = _Bot(role.index, uplink, dialer, client, wander)
        bot.read = bot.reading(time.perf_counter())
        uplink.losses = self._losses
        if not is_light or role.index < _TIMED_BOTS or self._faults is not None:
            uplink.input_latencies_s = self._input_latencies_s
        self._counts["joined"] += 1
        if wander is not None:
            self._shifts[role.index % _SHIFTS].append(bot)
        if not self._tick_hz:
            self._tick_hz = schema.tick_hz
            self._tasks.append(asyncio.create_task(self._work_shifts()))
        if client is not None and role.behaviour is not None:
            await self._behave(role.behaviour, client)

    async def _behave(self, behaviour: Behaviour, client: Client) -> None:
        client._on_reply = self._note_reply
        try:
            await behaviour(client)
        except Disconnected:
            pass  # counted as dropped in the next sample
        except Exception as error:
            self._guard.report(name_of(behaviour), error)

    def _on_stray_error(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """A task or callback that a bot started has raised, and nothing was waiting for it."""
        error = context.get("exception")
        if not isinstance(error, Exception):
            loop.default_exception_handler(context)
        elif not isinstance(error, Disconnected):
            self._guard.report("a task", error)

    def _note_reply(self, name: str, latency_s: float, is_ok: bool) -> None:
        self._command_latencies_s[name].append(latency_s)
        self._command_errors[name] += not is_ok

    async def _work_shifts(self) -> None:
        clock = TickClock(self._tick_hz * _SHIFTS, time.perf_counter(), catch_up_steps=4 * _SHIFTS)
        shift = 0
        while True:
            now_s = time.perf_counter()
            for _ in range(clock.take_due(now_s)):
                shift = (shift + 1) % _SHIFTS
                for bot in self._shifts[shift]:
                    if bot.routine is None or not bot.routine.tick(now_s):
                        bot.tick(now_s)
            await asyncio.sleep(max(clock.due_at_s - time.perf_counter(), 0.001))


async def join_lightly(uplink: Uplink, dialer: Dialer) -> None:
    answered = asyncio.Event()
    uplink.on_welcome = lambda _: answered.set()
    uplink.on_closed = lambda _: answered.set()
    try:
        async with asyncio.timeout(JOIN_TIMEOUT_S):
            await dialer.dial()
            await answered.wait()
    except TimeoutError:
        await dialer.hang_up()
        raise Disconnected(f"no answer within {JOIN_TIMEOUT_S:g} s") from None
    if uplink.closure is not None:
        raise Disconnected.of(uplink.closure)
