"""`overworld shard`."""

import asyncio
import contextlib
import json
import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from gameplay.engine.game import Game
from netcore import eventloop
from netcore.client_link import parse_url
from overworld.admin.logs import start_logging
from overworld.cli.serving import exit_at_once
from overworld.cli.signals import on_signals
from overworld.cluster.charter import ClusterError, Terms, why_whole
from overworld.cluster.leases.lease import Fenced
from overworld.failure import FAILED, Failure, users_traceback
from overworld.loading import load_game
from overworld.settings import Settings

if TYPE_CHECKING:
    from overworld.cluster.brokers.nats_access import NatsAccess
    from overworld.cluster.serving import ShardServer

log = logging.getLogger("overworld.cluster")

MOST_DRAINING_S = 60.0
_NOT_ON_A_SHARD = {
    "save": "a cluster keeps its worlds in NATS",
    "record": "a shard has only part of what happens",
}


def require_extra() -> None:
    try:
        import nats  # noqa: F401
    except ImportError:
        how = "pip install '/path/to/overworld[cluster]'"
        raise Failure(f"a cluster needs an extra: {how}") from None


def nats_access(
    urls: str, *, name: str = "overworld", replicas: int | None = None, **files: str
) -> "NatsAccess":
    require_extra()
    from overworld.cluster.brokers.nats_access import NAME, NatsAccess

    listed = tuple(url.strip() for url in urls.split(",") if url.strip())
    if not listed or not all(url.startswith(("nats://", "tls://")) for url in listed):
        raise Failure("--nats takes URLs such as nats://10.0.0.5:4222 or tls://10.0.0.5:4222")
    if not NAME.fullmatch(name):
        raise Failure(f"--name takes 1 to 64 letters, digits, '_' or '-', not {name!r}")
    for path in files.values():
        if not Path(path).is_file():
            raise Failure(f"cannot read {path}: there is no such file")
    keys = {flag.removeprefix("nats_"): path for flag, path in files.items()}
    return NatsAccess(urls=listed, name=name, replicas=replicas, **keys)


def placement(ready: dict[str, Any]) -> str:
    if ready["cells"]:
        return f"Its world is split into {ready['cells']} cells."
    return f"Each world is placed whole on one shard, since {ready['why_whole']}."


def check_settings(settings: Settings, advertise: str | None) -> None:
    for name, why in _NOT_ON_A_SHARD.items():
        if getattr(settings, name) is not None:
            raise Failure(f"a shard cannot have the setting {name}: {why}")
    if settings.pace != "realtime":
        raise Failure("a shard ticks by the clock, so it cannot have the pace lockstep")
    if advertise is None and settings.host in ("0.0.0.0", "::"):
        raise Failure(
            f"other shards must tell clients where this one is, and {settings.host} does not say. "
            "Give --advertise, as in ws://game-1.example.com:{port}"
        )
    try:
        parse_url((advertise or "ws://host").replace("{port}", "1"))
    except ValueError as error:
        raise Failure(f"--advertise: {error}") from None


def run_shard(
    spec: str,
    settings: Settings,
    access: "NatsAccess",
    terms: Terms,
    advertise: str | None,
    *,
    as_json: bool,
) -> None:
    check_settings(settings, advertise)
    start_logging(settings.log_level, settings.log_format)
    stdout = sys.stdout
    with contextlib.redirect_stdout(sys.stderr if as_json else stdout):
        game = load_game(spec)
        try:
            eventloop.run(_run(game, settings, access, terms, advertise, stdout, as_json))
        except ClusterError as error:
            raise Failure(str(error)) from None


async def _run(
    game: Game,
    settings: Settings,
    access: "NatsAccess",
    terms: Terms,
    advertise: str | None,
    stdout: TextIO,
    as_json: bool,
) -> None:
    from overworld.cluster.serving import shard_server

    loop, signalled, is_first = asyncio.get_running_loop(), asyncio.Event(), True
    on_signals(lambda: loop.call_soon_threadsafe(signalled.set), exit_at_once)
    while not signalled.is_set():
        async with shard_server(game, settings, access, terms, advertise) as running:
            draining = asyncio.create_task(_drain_when(signalled, running))
            if await running.wait_ready() and is_first:
                is_first = False
                print(ready_line(game, running, terms, as_json=as_json), file=stdout, flush=True)
            error = await running.ended
            draining.cancel()
            ports = {"port": running.server._address[1]}
            if admin_url := running.server.admin_url:
                ports["admin_port"] = int(admin_url.rpartition(":")[2])
            settings = settings.model_copy(update=ports)
        if isinstance(error, Fenced):
            log.warning("Another shard has taken this one for dead. It joins again, empty.")
        elif isinstance(error, ClusterError | Failure):
            raise error
        elif error is not None:
            raise Failure(f"the shard failed:\n{users_traceback(error)}", FAILED)


async def _drain_when(signalled: asyncio.Event, running: "ShardServer") -> None:
    await signalled.wait()
    running.shard.draining.begin()
    await asyncio.sleep(MOST_DRAINING_S)
    problem = f"the shard could not drain in {MOST_DRAINING_S:g} s; its last checkpoint stands"
    running.shard.finish(Failure(problem, FAILED))


def ready_line(game: Game, running: "ShardServer", terms: Terms, *, as_json: bool) -> str:
    shard, charter = running.shard, running.shard.charter
    why = why_whole(game, terms) or "the cluster was first started that way"
    ready = {
        "url": shard.url,
        "game": game.name,
        "shard": shard.number,
        "cells": charter.cells_per_side**2 if charter.is_split else 0,
        "why_whole": None if charter.is_split else why,
        "admin": running.server.admin_url,
        "pid": os.getpid(),
    }
    line = f"Serving {game.name} as shard {shard.number} at {shard.url}. {placement(ready)}"
    return json.dumps(ready) if as_json else line
