"""Many small worlds over real sockets: idle ones, closed ones, and one in lockstep."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

import psutil

import overworld as ow
from benchmarks.results import Result
from client_sdk.bots.swarm import join_lightly
from client_sdk.dialing import Dialer
from client_sdk.ticker import Ticker
from client_sdk.uplink import Uplink
from netcore import eventloop
from netcore.handshake import Hello
from overworld.launching import launched
from overworld.loadtest.child import Child, Parent
from overworld.settings import Settings

IDLE_ROOMS = 1000
CHURNED_ROOMS = 10_000
_AT_ONCE = 50
_SETTLE_S = 3.0
_FLAT_MB = 2


class Hand(ow.Node, audience=ow.Audience.CONTROLLER):
    cards = ow.Data()


class Player(ow.Entity):
    hand = Hand()


class TurnOver(ow.Event):
    pass


game = ow.Game("tables", entities=[Player], rooms=ow.Rooms(clients_create=True, seats=2))


@game.on_join
def deal(world: ow.World, session: ow.Session) -> None:
    world.spawn(Player, controller=session, hand={"cards": world.rng.permutation(13).tolist()})
    world.set_timer(TurnOver(), after_s=3600)


@game.on_leave
def break_up(world: ow.World, session: ow.Session) -> None:
    world.close()


@game.on_event(TurnOver)
def time_out(world: ow.World, event: TurnOver) -> None:
    world.close()


class _Reading(NamedTuple):
    cpu_s: float
    at_s: float
    rss_mb: float
    worlds: int
    players: int


async def _host(parent: Parent, settings: Settings) -> None:
    limits = ow.Limits(rooms_per_address=10**6, rooms_per_minute=10**6)
    async with launched(game, settings, limits) as server:
        parent.answer(server.url)
        while await parent.request():
            rss_mb = psutil.Process().memory_info().rss / 1e6
            counts = len(server.worlds), server._host.players
            parent.answer(_Reading(time.process_time(), time.perf_counter(), rss_mb, *counts))


@contextlib.contextmanager
def _server(pace: Literal["realtime", "lockstep"] = "realtime") -> Iterator[tuple[Child, str]]:
    with Child("the server", "warning", _host, Settings(port=0, seed=1, pace=pace)) as child:
        yield child, child.answer()


async def _read(server: Child) -> _Reading:
    server.ask(True)
    return cast(_Reading, await asyncio.to_thread(server.answer))


async def _join(url: str, hello: Hello) -> tuple[Uplink, Dialer]:
    uplink = Uplink(url, hello, time.perf_counter)
    dialer = Dialer(uplink)
    Ticker(uplink)
    await join_lightly(uplink, dialer)
    return uplink, dialer


async def measure_idle(server: Child, url: str, rooms: int, seconds: float) -> tuple[float, float]:
    """The share of a core that the server uses, and its megabytes for each room."""
    eventloop.allow_sockets(2 * rooms)
    empty, links = await _read(server), []
    for first in range(0, rooms, _AT_ONCE):
        hellos = [Hello(create={})] * min(_AT_ONCE, rooms - first)
        hosts = await asyncio.gather(*(_join(url, hello) for hello in hellos))
        hellos = [Hello(code=up.welcome.room.code) for up, _ in hosts if up.welcome]
        links += hosts + await asyncio.gather(*(_join(url, hello) for hello in hellos))
    await asyncio.sleep(min(_SETTLE_S, seconds))
    before = await _read(server)
    await asyncio.sleep(seconds)
    after = await _read(server)
    if after.players != 2 * rooms or any(up.resumes or not up.is_up for up, _ in links):
        raise RuntimeError("some of the players lost their links")
    await asyncio.gather(*(dialer.hang_up() for _, dialer in links))
    share = (after.cpu_s - before.cpu_s) / (after.at_s - before.at_s)
    return share, (after.rss_mb - empty.rss_mb) / rooms


async def measure_churn(server: Child, url: str, rooms: int) -> list[_Reading]:
    """A reading after each fifth of the rooms has been made, joined, left and closed."""

    async def visit(times: int) -> None:
        for _ in range(times):
            _, dialer = await _join(url, Hello(create={}))
            await dialer.hang_up()

    readings = []
    for _ in range(5):
        await asyncio.gather(*(visit(rooms // 5 // _AT_ONCE) for _ in range(_AT_ONCE)))
        while (reading := await _read(server)).worlds > 1:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        readings.append(reading)
    return readings


async def _steps_per_s(url: str, seconds: float) -> float:
    async with ow.connect(url, stepping=True) as client:
        started_s = time.perf_counter()
        while time.perf_counter() < started_s + seconds:
            await client.step()
        return client.tick / (time.perf_counter() - started_s)


def idle_rooms(seconds: float) -> Iterator[Result]:
    """1,000 rooms of two players who do nothing."""
    with _server() as (server, url):
        share, room_mb = eventloop.run(measure_idle(server, url, IDLE_ROOMS, seconds))
    measured = f"{share:.1%} of a core; {1000 * room_mb:.0f} kB a room"
    yield Result(f"{IDLE_ROOMS:,} idle two-player rooms", measured, "under 25%", share < 0.25)


def room_churn(seconds: float) -> Iterator[Result]:
    """Making and closing 10,000 rooms."""
    # Closed rooms wait for the garbage collector, so the heap takes a while to reach its height.
    with _server() as (server, url):
        readings = eventloop.run(measure_churn(server, url, CHURNED_ROOMS))
    first, last = readings[0], readings[-1]
    cpu_ms = 1000 * (last.cpu_s - first.cpu_s) / (CHURNED_ROOMS * 4 / 5)
    memory = ", ".join(f"{reading.rss_mb:.0f}" for reading in readings)
    yield Result(
        f"making and closing {CHURNED_ROOMS:,} rooms",
        f"{memory} MB after each fifth; CPU {cpu_ms:.1f} ms a room",
        f"the last two fifths add under {_FLAT_MB} MB",
        last.rss_mb - readings[2].rss_mb < _FLAT_MB,
    )


def lockstep(seconds: float) -> Iterator[Result]:
    """One agent that steps a lockstep server as fast as it can."""
    with _server(pace="lockstep") as (_, url):
        rate = eventloop.run(_steps_per_s(url, seconds))
    yield Result("one agent in lockstep, over a socket", f"{rate:,.0f} steps a second")
