"""`ow.serve`: a server put together from its options."""

import functools
import math
import os
import secrets
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from gameplay.engine.declaring import positive
from gameplay.engine.game import Game
from netcore.limits import Limits
from overworld.access.policy import Access
from overworld.server.host import DEFAULT_WORLD, Host
from overworld.server.hosted_world import HostedWorld
from overworld.server.lockstep import Lockstep
from overworld.server.operating import AnyPath, Operating
from overworld.server.overload import time_without_a_core_s
from overworld.server.pace import Pace
from overworld.server.real_time import RealTime
from overworld.server.server import Server
from overworld.server.workers import Pools

if TYPE_CHECKING:
    from overworld.saving.store import SaveStore


def serve(
    game: Game,
    *,
    host: str = "127.0.0.1",
    port: int = 7777,
    worlds: Iterable[str] = (DEFAULT_WORLD,),
    seed: int | None = None,
    tunables: Mapping[str, object] | None = None,
    limits: Limits | None = None,
    access: Access | None = None,
    budget_bytes_per_s: float | None = None,
    pace: Literal["realtime", "lockstep"] = "realtime",
    lockstep_deadline_s: float = 120.0,
    save: "str | os.PathLike[str] | SaveStore | None" = None,
    save_every_s: float = 30.0,
    saves_kept: int = 3,
    record: str | os.PathLike[str] | None = None,
    record_private: bool = False,
    admin_port: int | None = None,
    admin_token_file: AnyPath | None = None,
    tunables_file: AnyPath | None = None,
    crash_dir: AnyPath | None = None,
) -> Server:
    """A server for `game`, for use as `async with ow.serve(game) as server`.

    Port 0 picks a free one. The first of `worlds` is the default. With no `seed`, one is drawn.
    `access` says who may join; by default anyone on this machine, and `host` must be loopback.
    `budget_bytes_per_s` replaces the game's. With `pace="lockstep"`, a world steps once each of its
    players has acted, or after `lockstep_deadline_s`, and there is no budget unless one is given.
    `record` is a file to record to, and `record_private` adds what players are not sent.
    With `save`, worlds start from that file, and go to it every `save_every_s` and at the end.
    `admin_port` serves metrics, the API and the inspector on loopback. `tunables_file` is watched,
    and `crash_dir` gets a report of each fault.
    """
    operating = Operating(admin_port, admin_token_file, tunables_file, crash_dir)
    names = [worlds] if isinstance(worlds, str) else list(worlds)
    if not names:
        raise ValueError("a server needs at least one world")
    if type(port) is not int or not 0 <= port <= 65_535:
        raise ValueError(f"a port is a whole number from 0 to 65535, not {port!r}")
    if budget_bytes_per_s is not None:
        positive(budget_bytes_per_s, "budget_bytes_per_s")
    make_pace: Callable[[HostedWorld], Pace] = RealTime
    if pace == "lockstep":
        deadline_s = positive(lockstep_deadline_s, "lockstep_deadline_s", 1e9)
        make_pace = functools.partial(Lockstep, deadline_s=deadline_s)
        budget_bytes_per_s = budget_bytes_per_s or math.inf
    elif pace != "realtime":
        raise ValueError(f"pace is 'realtime' or 'lockstep', not {pace!r}")
    pools = Pools()
    hosted = Host(
        game,
        seed=secrets.randbits(63) if seed is None else seed,
        limits=limits or Limits(),
        now_s=time.perf_counter,
        workers=pools,
        access=access,
        listens_on=host,
        tunables=tunables or {},
        is_lockstep=pace == "lockstep",
        budget_bytes_per_s=budget_bytes_per_s,
    )
    hosted.overload.without_a_core_s = time_without_a_core_s
    hosted.record(record, record_private, off_tick=True)
    if save is not None:
        from overworld.saving.saver import Saver

        hosted.saver = Saver(hosted, save, save_every_s, saves_kept)
    server = Server(hosted, pools, (host, port), names, make_pace)
    server._operating = operating
    return server
