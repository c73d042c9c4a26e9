"""Kill a server with SIGKILL while it saves, again and again, and check each restart."""

import argparse
import asyncio
import importlib
import json
import os
import random
import select
import signal
import sys
import tempfile
import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

import overworld as ow
from overworld.server.warmup import compile_kernels

VAULTS = 30_000  # in each world, which makes a save several chunks
GOLD = 2 * 100 * VAULTS

_WORLDS = ("east", "west")
_MOST_LIFE_S = 0.25
_MOST_WAIT_S = 120.0


class Books(ow.Node, audience=ow.Audience.SERVER):
    gold = ow.Int(-(10**12), 10**12, default=100)
    tick = ow.Int(0, 10**12)
    noise = ow.Float(0, 1)


class Vault(ow.Entity):
    books = Books()


class Receipt(ow.Entity):
    books = Books()


@dataclass
class Told:
    """What the servers so far have reported."""

    number: int = 0
    tick: int = 0
    last_id: int = 0
    saves: int = 0
    kills_while_saving: int = 0


def _game(worlds: dict[str, ow.World], pipe: int) -> ow.Game:
    """Each tick rewrites every row, and moves gold from one world to the other."""
    game = ow.Game("bank", entities=[Vault, Receipt], tick_hz=50)

    @game.on_start
    def build(world: ow.World) -> None:
        world.spawn_many(Vault, VAULTS)

    @game.system(ow.Phase.LATE)
    def trade(world: ow.World, dt_s: float) -> None:
        books = world.owned(Vault).books
        books.tick, books.noise = world.tick, world.rng.random(VAULTS)
        amount = int(world.rng.integers(1, 50))
        books.gold[world.tick % VAULTS] -= amount
        (other,) = (each for each in worlds.values() if each is not world)
        other.wake()
        other.all(Vault)[0].books.gold += amount
        world.despawn(world.all(Receipt))
        _tell(pipe, "id", world.spawn(Receipt).id)

    return game


def _tell(pipe: int, *news: object) -> None:
    os.write(pipe, f"{json.dumps(news)}\n".encode())


def _fault(worlds: dict[str, ow.World], told: Told) -> str | None:
    for name, world in worlds.items():
        ticks = world.all(Vault).books.tick
        if len(ticks) != VAULTS or np.any(ticks != world.tick):
            return f"the world {name} is not whole"
    if (gold := sum(int(w.all(Vault).books.gold.sum()) for w in worlds.values())) != GOLD:
        return f"there is {gold} gold, and there should be {GOLD}"
    if (tick := worlds["east"].tick) < told.tick:
        return f"it is at tick {tick}, and tick {told.tick} was reported durable"
    if (first := worlds["east"].spawn(Receipt).id) <= told.last_id:
        return f"the id {first} was given before"
    return None


async def _serve(path: Path, told: Told, pipe: int) -> None:
    worlds: dict[str, ow.World] = {}
    async with ow.serve(_game(worlds, pipe), port=0, worlds=_WORLDS, save=path) as server:
        worlds |= server.worlds
        _tell(pipe, "started", _fault(worlds, told))
        while True:
            tick = server.world.tick
            _tell(pipe, "saving")
            _tell(pipe, "durable", await server.save(), tick)


def _be_server(path: Path, told: Told, pipe: int) -> NoReturn:
    try:
        asyncio.run(_serve(path, told, pipe))
    except BaseException:
        _tell(pipe, "failed", traceback.format_exc()[-2000:])
    os._exit(1)


def _live_and_die(path: Path, told: Told, life_s: float, *, starts: bool) -> list[Any]:
    """One server's reports. With `starts`, its life is counted from its first save."""
    reading, writing = os.pipe()
    if not (pid := os.fork()):
        _be_server(path, told, writing)
    os.close(writing)
    with os.fdopen(reading, "rb", buffering=0) as pipe:
        said = b""
        try:
            while starts and b'"saving"' not in said:
                is_ready = select.select([pipe], [], [], _MOST_WAIT_S)[0]
                if not (more := pipe.read(4096) if is_ready else b""):
                    break
                said += more
            time.sleep(life_s)
        finally:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        return [json.loads(line) for line in (said + pipe.readall()).splitlines()]


def _check(reports: list[Any], told: Told, *, is_round: bool) -> str | None:
    is_saving = False
    for kind, *values in reports:
        if kind in ("started", "failed") and values[0]:
            return str(values[0])
        if kind == "id":
            told.last_id = max(told.last_id, values[0])
        elif kind == "durable":
            if values[0] <= told.number:
                return f"save {values[0]} came after save {told.number}"
            (told.number, told.tick), told.saves = values, told.saves + 1
        is_saving = kind == "saving" or (is_saving and kind != "durable")
    told.kills_while_saving += is_saving and is_round
    return None


def main() -> int:
    parser = argparse.ArgumentParser("scripts/crash-saves", description=__doc__)
    parser.add_argument("rounds", type=int, nargs="?", default=200)
    parser.add_argument("--seed", type=int, default=0, help="for the moments of the kills")
    arguments = parser.parse_args()
    # Once, since each server is a fork of this process
    compile_kernels()
    importlib.import_module("overworld.saving.saver")
    dice, told, started_s = random.Random(arguments.seed), Told(), time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bank.db")
        for number in range(arguments.rounds + 1):  # the last only checks the one before
            # Now and then one more dies while it starts, or while it creates the file.
            for starts in (False, True) if number % 10 == 0 else (True,):
                is_last = starts and number == arguments.rounds
                life_s = 0 if is_last else dice.uniform(0, _MOST_LIFE_S)
                reports = _live_and_die(path, told, life_s, starts=starts)
                fault = _check(reports, told, is_round=starts and not is_last)
                if starts and not fault and ["started", None] not in reports:
                    fault = "the server did not start"
                if fault:
                    print(f"FAILED after {number} rounds: {fault}")
                    return 1
    print(
        f"{arguments.rounds} rounds in {time.perf_counter() - started_s:.0f} s: every restart was "
        f"whole. {told.kills_while_saving} of the kills came during a save, and {told.saves} saves "
        "were reported durable."
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
