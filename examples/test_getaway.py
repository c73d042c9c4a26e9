"""The getaway bot in the real town, over a socket. The server is asked about each of its claims."""

import asyncio
import math
from types import SimpleNamespace

import getaway
import pytest

import overworld as ow
from overworld.games.town import game
from overworld.kits.law import Law
from overworld.kits.terrain import Terrain

QUIET_STREETS = {"pedestrian_density": 0.15, "residents": 0, "traffic_per_player": 3}
MOST_GAME_S = 1200  # it takes about 120, and 100 more each time that it is caught


def far_m(first, second):
    return math.dist(*((it.transform.x, it.transform.y) for it in (first, second)))


def facts(world):
    player = world.sessions[0].avatar
    incident = world.kit(Law).police.about(world, player)
    units = incident.units if incident else []
    at = player.transform.x, player.transform.y
    return SimpleNamespace(
        time_s=world.time_s,
        car=player.rider.vehicle if player.rider.seat == 0 else None,
        level=player.wanted.level,
        is_seen=player.wanted.is_seen,
        near={it.kind for it in units if any(far_m(car, player) < 80 for car in it.vehicles)},
        to_the_drop_m=math.dist(at, Terrain.of(world).place("fire_station")),
        cash=player.purse.cash,
    )


@pytest.mark.timeout(900)
async def test_the_bot_takes_a_car_is_chased_meets_a_roadblock_escapes_and_does_a_mission():
    """In lockstep, a busy machine slows the world and the bot alike."""
    at = {}
    async with ow.serve(game, port=0, seed=1, pace="lockstep", tunables=QUIET_STREETS) as server:
        world = server.world

        def say(step):
            at[step] = facts(world)

        playing = asyncio.create_task(getaway.main(server.url, say, stepping=True))
        while not (await asyncio.wait([playing], timeout=0.5))[0]:
            assert world.time_s < MOST_GAME_S, at
        playing.result()
        assert not {"game_errors", "lockstep_deadlines"} & server.counters.keys()

    crime, chase, block = (
        at[it] for it in ("was seen at a crime", "was chased", "met a roadblock")
    )
    escape, end = at["escaped"], at["finished the mission"]
    assert at["took a car"].car is not None
    assert crime.level >= 1
    assert chase.is_seen
    assert chase.near & {"patrol", "pursuit"}
    assert block.level >= 2
    assert "roadblock" in block.near
    assert escape.level == 0
    assert escape.car is not None, "an arrest or a death would have taken it out of its car"
    assert crime.time_s < min(chase.time_s, block.time_s)
    assert max(chase.time_s, block.time_s) + 25 < escape.time_s < end.time_s
    assert (escape.cash, end.cash) == (0, 500)
    assert end.to_the_drop_m < 15
