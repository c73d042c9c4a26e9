"""Calling an uplink's `tick` from an event loop: at the game's rate, or seldom when quiet."""

import asyncio
import time

from client_sdk.uplink import Uplink
from netcore.clock import TickClock


class Ticker:
    def __init__(self, uplink: Uplink) -> None:
        self._uplink = uplink
        self._timer: asyncio.TimerHandle | None = None
        self._clock: TickClock | None = None  # None while the uplink is quiet
        self._tick_hz = 0.0
        uplink.on_stir = self._stir

    def _stir(self) -> None:
        uplink = self._uplink
        if uplink.welcome is None:
            return
        tick_hz = uplink.welcome.schema.tick_hz
        is_slow = self._clock is None and not uplink.is_quiet
        if is_slow or tick_hz != self._tick_hz or uplink.closure is not None:
            self._tick_hz, self._clock = tick_hz, TickClock(tick_hz, time.perf_counter())
            self._call_in(0)

    def _call_in(self, seconds: float) -> None:
        if self._timer is not None:
            self._timer.cancel()
        if self._uplink.closure is None:
            self._timer = asyncio.get_running_loop().call_later(seconds, self._on_timer)

    def _on_timer(self) -> None:
        uplink, self._timer = self._uplink, None
        for _ in range(1 if self._clock is None else self._clock.take_due(time.perf_counter())):
            uplink.tick()
        if uplink.is_quiet:
            self._clock = None
            self._call_in(uplink.watch_every_s)
        else:
            self._clock = self._clock or TickClock(self._tick_hz, time.perf_counter())
            self._call_in(max(self._clock.due_at_s - time.perf_counter(), 0.001))
