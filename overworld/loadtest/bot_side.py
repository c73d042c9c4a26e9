"""A process of bots in a load test."""

import gc
from collections.abc import Callable

from client_sdk.bots.sample import BotSample
from client_sdk.bots.swarm import Role, Swarm
from client_sdk.mirror import compile_mirror
from netcore.eventloop import allow_sockets
from netcore.faults import Link
from overworld.loading import load_behaviour, load_game
from overworld.loadtest.child import Parent, pin_to
from overworld.loadtest.credentials import bot_credentials
from overworld.loadtest.plan import Plan


async def drive_bots(
    parent: Parent,
    plan: Plan,
    process: int,
    processes: int,
    cores: list[int],
    kind: Callable[..., Swarm] = Swarm,
) -> None:
    """Say when ready and wait for the URL. Then answer each request with a sample."""
    game = load_game(plan.bots_game) if plan.bots_game else None
    behaviours = [load_behaviour(spec) for spec, _ in plan.bots] or [None]
    worlds = plan.settings.worlds if "worlds" in plan.settings.model_fields_set else [""]
    credentials_of = bot_credentials(plan)
    roles = [
        Role(
            index,
            worlds[index % len(worlds)],
            behaviours[chosen],
            index < plan.verified_bots,
            plan.ramp_s * index / plan.players,
            plan.takes_authority,
            credentials_of(index),
        )
        for index, chosen in enumerate(plan.behaviours())
        if index % processes == process
    ]
    allow_sockets(len(roles))
    compile_mirror()
    gc.freeze()
    pin_to(cores)
    parent.answer("ready")
    if (url := await parent.request()) is None:
        return
    faults = Link(latency_ms=plan.latency_ms, jitter_ms=plan.jitter_ms)
    swarm = kind(url, roles, game, faults if plan.latency_ms or plan.jitter_ms else None)
    swarm.start()
    try:
        while await parent.request():
            parent.answer(swarm.take_sample(BotSample.empty(plan.players, processes), process))
    finally:
        await swarm.stop()
