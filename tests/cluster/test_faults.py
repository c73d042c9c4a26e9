"""Deaths and outages, with real NATS servers and real sockets."""

import asyncio
import contextlib

import pytest
from brokers import Cluster, NatsServer, free_port, until
from web import programs
from web.replaying import SCRIPTS

import overworld as ow
from benchmarks.cluster import ferry
from benchmarks.cluster.ferry import FERRIES, Count, Ferry, Player
from overworld.cluster.leases.journal import Step


@pytest.fixture(scope="module")
def nats(tmp_path_factory):
    with NatsServer(tmp_path_factory.mktemp("nats")) as server:
        yield server


@contextlib.asynccontextmanager
async def pacing(cluster):
    """A player who walks from corner to corner, and a watch that no two shards write one entity."""

    async def pace(client):
        way = 1
        async for _ in client.ticks():
            if client.me is not None:
                way = {20: 1, 60: -1}.get(round(client.me.transform.x), way)
                client.set_input(x=way, y=way)
            for kind in (Ferry, Player):
                assert all(len(shards) == 1 for shards in cluster.owners(kind).values())

    async with ow.connect(cluster.shards[0].url, game=ferry.game) as client:
        walking = asyncio.create_task(pace(client))
        await until(lambda: cluster.counted("links_followed"))
        yield client
        assert not walking.done(), walking.exception()
        walking.cancel()


async def assert_plays_on(cluster, client, shards):
    await cluster.settle(shards)
    for _ in range(20):
        with contextlib.suppress(ow.CommandError):  # one that was in flight at a death fails
            assert await client.command(Count())
            break
    else:
        pytest.fail("no command was answered")
    await until(lambda: len(cluster.owners(Ferry)) == FERRIES)
    await until(lambda: client.me and list(cluster.owners(Player)) == [client.me.id])


async def test_a_shard_killed_at_any_step_of_a_hand_off_leaves_one_authority(nats):
    async def kill_at(step):
        async with Cluster(ferry.game, [nats.url], step.name, 2) as cluster, pacing(cluster) as ann:
            killed = []
            for shard in cluster.shards:

                def on_step(now, shard=shard):
                    if now is step and not killed:
                        killed.append(shard)
                        cluster.kill(shard)

                shard.on_step = on_step
            avatar = ann.me.id
            await until(lambda: killed)
            await assert_plays_on(cluster, ann, 1)
            assert ann.me.id == avatar

    await asyncio.gather(*map(kill_at, Step))


async def test_a_restart_of_nats_stops_the_world_and_loses_nothing(tmp_path):
    with NatsServer(tmp_path) as nats:
        async with Cluster(ferry.game, [nats.url], "restart", 2) as cluster, pacing(cluster) as ann:
            before = await ann.command(Count())
            nats.kill()
            await until(lambda: all(shard.is_cut_off for shard in cluster.shards))
            ticks = [shard.border.engine.tick for shard in cluster.shards]
            await asyncio.sleep(0.3)
            assert ticks == [shard.border.engine.tick for shard in cluster.shards]
            await asyncio.to_thread(nats.start)
            await assert_plays_on(cluster, ann, 2)
            if not cluster.counted("shards_inherited"):  # as one may be, on a busy machine
                assert await ann.command(Count()) == before + 2


async def test_play_goes_on_when_nats_loses_the_leader_of_its_three_nodes(tmp_path):
    ports = [free_port() for _ in range(3)]
    routes = [f"nats://127.0.0.1:{port}" for port in ports]
    with contextlib.ExitStack() as stack:
        nodes = {}
        for name, port in zip("abc", ports, strict=True):
            peers = {"name": "three", "listen": f"127.0.0.1:{port}", "routes": routes}
            node = NatsServer(tmp_path / name, server_name=name, cluster=peers)
            nodes[name] = stack.enter_context(node)
        urls = [node.url for node in nodes.values()]
        async with Cluster(ferry.game, urls, "three", 2) as cluster, pacing(cluster) as ann:
            stream = await cluster.shards[0].broker._js.stream_info("KV_three")
            assert stream.config.num_replicas == 3
            nodes[stream.cluster.leader].kill()
            revision = max(shard.tenure.revision for shard in cluster.shards)
            await until(lambda: all(s.tenure.revision > revision + 4 for s in cluster.shards))
            await assert_plays_on(cluster, ann, 2)


async def test_the_browser_client_crosses_and_outlives_its_shard(nats):
    async with Cluster(ferry.game, [nats.url], "web", 2, lease_s=3) as cluster:
        command = programs.node(), "--experimental-websocket", "--no-warnings"
        node = await asyncio.create_subprocess_exec(
            *command, SCRIPTS / "crossing.mjs", cluster.shards[0].url, stdout=-1, stderr=-1
        )
        try:
            async with asyncio.timeout(90):
                if await node.stdout.readline() == b"crossed\n":
                    cluster.kill(next(s for s in cluster.shards if s.host.players))
                out, errors = await node.communicate()
        finally:
            if node.returncode is None:
                node.kill()
        assert (errors.decode(), out) == ("", b"resumed\n")
