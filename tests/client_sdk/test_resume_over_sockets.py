"""Resuming on real sockets."""

import msgpack
import rawclient as raw
from socket_arena import on_both_loops, serving, until

import overworld as ow
from client_sdk.bots.sample import BotSample
from client_sdk.bots.swarm import Role, Swarm


@on_both_loops
async def test_a_command_in_flight_runs_once_though_its_link_is_lost():
    async with serving() as server, ow.connect(server.url) as client:
        [link] = server._host.listener.links
        link.abort()
        rock_id = await client.command("Drop", {"kg": 3})
        assert client.world.get(rock_id).weight.kg == 3
        assert (client.resumes, len(server.world.all("Rock"))) == (1, 1)


async def test_a_secret_is_good_for_one_resume():
    async with serving() as server, raw.websocket(server.url) as first:
        await first.send(raw.hello())
        secret = msgpack.unpackb((await first.recv())[1:])["secret"]
        async with raw.player(server.url, resume=secret) as second:
            assert (await raw.farewell(first))[0] == 4011
            await second.recv()
            await second.send(raw.ack(1))
            await second.send(raw.command(1, "Double", {"value": 1}))
            await raw.mail(second, "reply")
            async with raw.websocket(server.url) as third:
                await third.send(raw.hello(resume=secret))
                assert (await raw.farewell(third))[0] == 4012


@on_both_loops
async def test_delayed_bots_resume_and_their_lost_links_still_count_as_drops():
    async with serving() as server:
        roles = [Role(n, "", None, n == 0, 0) for n in range(3)]
        swarm = Swarm(server.url, roles, None, ow.Link(latency_ms=20, jitter_ms=10))
        swarm.start()
        await until(lambda: len(swarm._bots) == 3)
        for link in list(server._host.listener.links):
            link.abort()
        await until(lambda: all(bot.uplink.resumes for bot in swarm._bots.values()))
        counts = swarm.take_sample(BotSample.empty(3, 1), 0).counts
        await swarm.stop()
        assert (counts["dropped"], counts["resumes"]) == (3, 3)
        await until(lambda: not server.world.sessions)
