"""`town` for half an hour, saved and recorded, with players who come and go."""

import asyncio
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

import overworld as ow
from benchmarks import soak_bots
from benchmarks.on_sockets import plan_of
from benchmarks.results import Result
from overworld.launching import launched
from overworld.loading import load_game
from overworld.loadtest.child import Child, Parent, pin_to
from overworld.saving.copying import list_saves
from overworld.settings import Settings

MINUTES = 30
_PLAYERS = 200
_SAMPLES = 90
_RESUME_S = 15  # so that those who vanish are soon given up
_MOST_GROWTH = 0.02
_FAULTS = ("game_errors", "server_errors", "saves_failed", "replay_blocks_lost", "bad_tasks")


class _Held(NamedTuple):
    """What must be the same before the first player and after the last."""

    descriptors: int
    tasks: int
    threads: int
    links: int
    sessions: int
    secrets: int


async def _host(parent: Parent, name: str, folder: Path, seconds: float, cores: list[int]) -> None:
    save, record, every_s = str(folder / "soak.db"), str(folder / "soak.owr"), min(30, seconds / 6)
    settings = Settings(port=0, seed=1, save=save, save_every_s=every_s, record=record)
    limits = settings.make_limits(resume_s=_RESUME_S)
    async with launched(load_game(name), settings, limits) as server:
        pin_to(cores)
        await server.save()  # which opens its files, and starts its thread
        host, process = server._host, psutil.Process()
        parent.answer(server.url)
        while await parent.request():
            # A pool starts its threads as it needs them, up to its limit.
            threads = [each for each in threading.enumerate() if "_" not in each.name]
            counts = len(asyncio.all_tasks()), len(threads), len(host.listener.links)
            held = _Held(process.num_fds(), *counts, len(host.places), len(host.secrets))
            parent.answer((process.memory_info().rss / 1e6, held, server.counters))


def measure(name: str, players: int, seconds: float) -> Iterator[Result]:
    cores, (bot_cores, *_) = plan_of(name, players, seconds).share_cores()
    with tempfile.TemporaryDirectory() as folder:
        with (
            Child("the server", "error", _host, name, Path(folder), seconds, cores) as server,
            Child("the bots", "error", soak_bots.drive, players, seconds, bot_cores) as bots,
        ):

            def look() -> tuple[float, _Held, dict[str, int]]:
                server.ask("sample")
                return server.answer()  # type: ignore[no-any-return]

            url, _ = server.answer(), bots.answer()
            before, sizes_mb = look()[1], []
            bots.ask(url)
            for _ in range(_SAMPLES):
                time.sleep(seconds / _SAMPLES)
                sizes_mb.append(look()[0])
            bots.ask("stop")
            counts, until_s = bots.answer(), time.monotonic() + 3 * _RESUME_S
            while (last := look())[1] != before and time.monotonic() < until_s:
                time.sleep(1)
        _, after, counters = last
        yield _activity(f"`{name}`, {players} players, {seconds / 60:g} minutes", counts, counters)
        yield _memory(sizes_mb)
        pairs = zip(_Held._fields, before, after, strict=True)
        said = ", ".join(f"{what} {old} and {new}" for what, old, new in pairs)
        yield Result("what it holds, before and after", said, "the same", before == after)
        checks = f"{counts['mismatches']} in {counts['audits']:,} checks"
        is_exact = counts["audits"] > 0 and not counts["mismatches"]
        yield Result("its mismatches", checks, "none", is_exact)
        yield _files(Path(folder), counters)


def _activity(what: str, counts: Counter[str], counters: dict[str, int]) -> Result:
    acts = ("joins", "leaves", "vanishes", "stalls", "cuts", "resumes")
    faults = [f"{count} {name}" for name, count in counts.items() if ":" in name]
    faults += [f"{counters[name]} {name}" for name in _FAULTS if name in counters]
    said = "; ".join([", ".join(f"{counts[act]:,} {act}" for act in acts), *faults])
    is_met = all(counts[act] for act in acts) and not faults
    return Result(what, said, "some of each, and no fault", is_met)


def _memory(sizes_mb: list[float]) -> Result:
    """The first third is left out of the target, since the town is still filling."""
    third = len(sizes_mb) // 3
    first, middle, last = (statistics.median(sizes_mb[n * third :][:third]) for n in range(3))
    return Result(
        "its memory, the median of each third",
        f"{first:.0f}, {middle:.0f} and {last:.0f} MB; {max(sizes_mb):.0f} MB at most",
        f"the last adds under {_MOST_GROWTH:.0%}",
        last < middle * (1 + _MOST_GROWTH),
    )


def _files(folder: Path, counters: dict[str, int]) -> Result:
    saves = list_saves(folder / "soak.db")
    with ow.open_replay(folder / "soak.owr") as replay:
        entities = replay.at(replay.last_tick).entity_count
        is_whole = replay.is_complete and all(marker.kind != "gap" for marker in replay.markers)
        recorded = f"{replay.last_tick:,} ticks recorded, ending with {entities:,} entities"
    is_good = is_whole and all(save["ok"] for save in saves)
    return Result("its files", f"{counters['saves']} saves; {recorded}", "whole", is_good)


def soak(seconds: float) -> Iterator[Result]:
    """`town` for --minutes, saved and recorded, with 200 players who come and go. Only by name."""
    return measure("town", _PLAYERS, seconds)
