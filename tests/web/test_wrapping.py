"""The JavaScript client on what a real server sends as its counters wrap."""

import msgpack
import pytest
from twins import zoo
from twins.raw_client import RawClient, play
from web.replaying import received, replay

import overworld as ow


@pytest.mark.parametrize("first_tick", [2**32 - 30, 2**40])
def test_ticks_ids_epochs_and_handles_pass_their_wraps_beside_a_still_entity(first_tick):
    sim = ow.Simulation(zoo.make_game())
    sim._hosted.engine.pass_over(first_tick)
    ann, world = RawClient(sim, audit=True), sim.world
    ann.session.viewpoint = 50, 50
    still = world.spawn(zoo.Rock, at=(51, 52))
    record = world.store(world.spawn(zoo.Rock, at=(50, 50)))
    for number in range(2**32 - 45, 2**32 + 45):
        play(sim, [ann], 1)
        world.despawn(world.all(zoo.Rock)[world.all(zoo.Rock).ids != still.id])
        last = world.restore({**record, "id": number, "epoch": number})
    play(sim, [ann], 1)

    shown = replay([*received(ann), ["frame", 0], ["look"]])

    audits = [msgpack.unpackb(m[1:])["digest"] for m in ann.messages if m[0] == 19]
    assert len(audits) >= 2
    assert shown["digests"] == audits
    (seen,) = shown["worlds"]
    assert (seen["tick"], set(seen["entities"])) == (world.tick, {still.id, last.id})
    assert (shown["enters"], shown["leaves"]) == (91, 89)
    assert shown["frames"][0][still.id][:2] == [51, 52]
