"""The bare server: no game, on uvloop and the stock sans-I/O core of `websockets`. Never tune it.

For each link and tick it reads one input and writes one message. It says just enough of the
protocol for the same bots to load it.
"""

import asyncio
import time
from typing import cast

from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from gameplay.engine.rooms import Room
from netcore.clock import TickClock
from netcore.eventloop import allow_sockets
from netcore.messages import Kind, pack_message
from overworld.loading import load_game
from overworld.loadtest.child import Parent, pin_to
from overworld.loadtest.plan import Plan
from overworld.loadtest.server_side import Meter
from replication.netobjects.wire import SNAPSHOT_HEAD, SYNCED


class BareLink(asyncio.Protocol):
    def __init__(self, playing: set["BareLink"], welcome: bytes) -> None:
        self._playing = playing
        self._welcome = welcome
        self._core = ServerProtocol()
        self._inputs = self._snapshots = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._playing.discard(self)

    def data_received(self, data: bytes) -> None:
        self._core.receive_data(data)
        for event in self._core.events_received():
            if isinstance(event, Request):
                self._core.send_response(self._core.accept(event))
            elif isinstance(event, Frame) and event.opcode is Opcode.BINARY:
                if event.data[0] == Kind.INPUT:
                    self._inputs += 1
                elif event.data[0] == Kind.HELLO:
                    self._core.send_binary(self._welcome)
                    self._playing.add(self)
        self._flush()

    def send_snapshot(self, tick: int, filler: bytes) -> None:
        if self._core.state is State.OPEN:
            self._snapshots += 1
            counts = self._snapshots & 0xFFFF, tick, self._inputs & 0xFFFF
            self._core.send_binary(SNAPSHOT_HEAD.pack(Kind.SNAPSHOT, SYNCED, *counts) + filler)
            self._flush()

    def _flush(self) -> None:
        for data in self._core.data_to_send():
            if data:
                self._transport.write(data)
            else:
                self._transport.close()


async def host_bare(message_bytes: int, parent: Parent, plan: Plan, cores: list[int]) -> None:
    allow_sockets(plan.players)
    game, loop = load_game(plan.target), asyncio.get_running_loop()
    schema = game._blueprint().schema
    greeting = {"session": 1, "world": "bare", "game": game.name, "audit": False}
    greeting |= {"secret": bytes(16), "resume_s": 0.0, "commands_received": 0}
    room = Room("bare", game.rooms.options(), None).describe()
    greeting |= {"room": room, "spectator": False, "pace": "realtime", "moves": 0, "answers": None}
    greeting |= {"schema_hash": schema.hash, "schema": schema.description}
    welcome = pack_message(Kind.WELCOME, greeting)
    filler = bytes(max(message_bytes - SNAPSHOT_HEAD.size, 0))
    playing: set[BareLink] = set()
    meter, clock = Meter(worlds=1), TickClock(game.tick_hz, time.perf_counter())

    async def run_ticks() -> None:
        tick = 0
        while True:
            await asyncio.sleep(max(clock.due_at_s - time.perf_counter(), 0) + 0.001)
            started_s = time.perf_counter()
            if steps := clock.take_due(started_s):
                tick += steps
                for link in playing:
                    link.send_snapshot(tick, filler)
                # One step whatever was due: it did one tick's work, and that is what is priced.
                meter.note_tick(1, time.perf_counter() - started_s)

    socket = await loop.create_server(
        lambda: BareLink(playing, welcome), "127.0.0.1", 0, backlog=4096
    )
    pin_to(cores)
    ticking = asyncio.create_task(run_ticks())
    parent.answer(f"ws://127.0.0.1:{socket.sockets[0].getsockname()[1]}")
    while await parent.request():
        parent.answer(meter.take_sample())
    ticking.cancel()
    socket.close()
