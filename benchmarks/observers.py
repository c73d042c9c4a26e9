"""Swarms that also note the worst that their bots saw: of a rush of joins, and of staleness."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from client_sdk.bots.sample import BotSample
from client_sdk.bots.swarm import Role, Swarm
from client_sdk.client import Client
from client_sdk.uplink import Uplink
from replication.netobjects.wire import HELD_BACK, SNAPSHOT_HEAD

RUSH_AFTER_S = 3.0
NEAREST = 20


def residents_among(players: int) -> int:
    """In a rush, there is one player already in for every ten who come."""
    return players // 11


class _Observing(Swarm):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._worst: dict[str, float] = {}

    def _note(self, name: str, value: float) -> None:
        self._worst[name] = max(self._worst.get(name, 0), value)

    def take_sample(self, sample: BotSample, process: int) -> BotSample:
        sample.worst, self._worst = self._worst, {}
        return super().take_sample(sample, process)


def _after_each_snapshot(uplink: Uplink, call: Callable[[bytes], None]) -> None:
    apply = uplink.on_snapshot

    def on_snapshot(message: bytes) -> None:
        if apply is not None:
            apply(message)
        call(message)

    uplink.on_snapshot = on_snapshot


class Rush(_Observing):
    """Notes `join_s`, from the start of the rush until a bot has its whole world, and
    `missed_ticks`, the most in a row for which a resident got no snapshot from then on.
    """

    def __init__(self, players: int, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._residents = residents_among(players)
        self._gate = asyncio.Semaphore(players)
        self._rush_at_s = time.perf_counter() + RUSH_AFTER_S

    async def _play(self, role: Role) -> None:
        is_resident = role.index < self._residents
        await super()._play(role if is_resident else replace(role, join_after_s=RUSH_AFTER_S))
        if (bot := self._bots.get(role.index)) is not None:
            (self._watch_ticks if is_resident else self._await_world)(bot.uplink)

    def _watch_ticks(self, uplink: Uplink) -> None:
        last = uplink.server_tick

        def note(_snapshot: bytes) -> None:
            nonlocal last
            if last and time.perf_counter() >= self._rush_at_s:
                self._note("missed_ticks", uplink.server_tick - last - 1)
            last = uplink.server_tick

        _after_each_snapshot(uplink, note)

    def _await_world(self, uplink: Uplink) -> None:
        before = uplink.on_snapshot

        def note(_snapshot: bytes) -> None:
            if uplink.is_synced:
                self._note("join_s", time.perf_counter() - self._rush_at_s)
                uplink.on_snapshot = before

        _after_each_snapshot(uplink, note)
        note(b"")


class Staleness(_Observing):
    """Notes `near_ticks` and `any_ticks`: for how long a player has stood still in a mirror
    while snapshots held something back. Every player keeps walking, so none is staler than that.
    """

    async def _play(self, role: Role) -> None:
        await super()._play(role)
        if (bot := self._bots.get(role.index)) is not None and bot.client is not None:
            self._watch(bot.client)

    def _watch(self, client: Client) -> None:
        ids, places, moved_at = np.zeros(0), np.zeros(0), np.zeros(0)

        def note(snapshot: bytes) -> None:
            nonlocal ids, places, moved_at
            players, me = client.world.all("Player"), client.me
            now = players.transform.x + 1j * players.transform.y
            if not np.array_equal(ids, players.ids):  # only while they join
                ids, places, moved_at = players.ids.copy(), now, np.full(len(now), client.tick)
            moved_at[now != places], places = client.tick, now
            if not SNAPSHOT_HEAD.unpack_from(snapshot)[1] & HELD_BACK:
                moved_at[:] = client.tick  # a player whose input came late did stand still
            if me is not None:
                order = np.argsort(abs(now - complex(me.transform.x, me.transform.y)))
                self._note("near_ticks", int(client.tick - moved_at[order[: NEAREST + 1]].min()))
                self._note("any_ticks", int(client.tick - moved_at.min()))

        _after_each_snapshot(client._uplink, note)
