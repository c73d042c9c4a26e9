"""Games that know nothing of shards, with a real NATS server and real links."""

import asyncio

import pytest
from arena import game as arena
from brokers import PATIENT, Cluster, NatsServer, until
from cards import game as cards

import overworld as ow
from benchmarks.cluster.commuters import Commuter, Sightings
from overworld.cli.sharding import ready_line
from overworld.games import herd, roam, town
from overworld.trials.shard_checker import own_epochs


@pytest.fixture(scope="module")
def nats(tmp_path_factory):
    with NatsServer(tmp_path_factory.mktemp("nats")) as server:
        yield server


def census(cluster):
    return sorted(i for each in cluster.shards for i, _ in own_epochs(each.border.engine.store))


@pytest.mark.parametrize("shards", [2, 4])
@pytest.mark.parametrize(
    ("game", "sets"),
    [(roam.game, ["entities=300"]), (herd.game, ["entities=20"]), (arena.game, [])],
    ids=["roam", "herd", "arena"],
)
async def test_bots_cross_and_nothing_is_lost_or_doubled_or_seen_to_vanish(
    nats, game, sets, shards
):
    name, seen = f"{game.name}{shards}", Sightings()
    async with Cluster(game, [nats.url], name, shards, sets=sets, **PATIENT) as cluster:
        urls = [shard.url for shard in cluster.shards]
        clients = [await cluster.enter_async_context(ow.connect(url)) for url in (urls * 2)[:4]]

        def is_quiet():
            """So that all that left one shard has come to another."""
            ways = [way for shard in cluster.shards for way in shard.couriers._ways.values()]
            is_posting = any(
                each.couriers._unsealed or each.journal.is_writing for each in cluster.shards
            )
            return not is_posting and all(way.arrived >= way.released for way in ways)

        await until(is_quiet)
        before = census(cluster)
        for shard in cluster.shards:  # near a border, to spare them the walk
            for session in shard.border.engine.world.sessions:
                at = session.avatar.transform
                at.x, at.y = game.size_m[0] / 2, game.size_m[1] * 0.37
        await until(lambda: all(abs(c.me.transform.x - game.size_m[0] / 2) < 1 for c in clients))
        survey = cluster.shards[0].survey()
        async with asyncio.TaskGroup() as group:
            walks = [group.create_task(Commuter(c, game, seen).walk(survey)) for c in clients]
            await until(lambda: len(seen.crossing_gaps_s) >= 6)
            for walk in walks:
                walk.cancel()
        await until(is_quiet)
        assert census(cluster) == before == sorted(set(before))
        assert seen.vanished == []
        assert [cluster.counted(each) for each in ("game_errors", "server_errors")] == [0, 0]


async def test_rooms_are_spread_listed_and_matched_over_all_shards(nats):
    async with Cluster(cards.game, [nats.url], "rooms", 2, **PATIENT) as cluster:
        one, two = (shard.url for shard in cluster.shards)
        hosts = [await cluster.enter_async_context(ow.connect(one, create={})) for _ in range(4)]
        names = {each.room.name for each in hosts}
        assert all(names & shard.host.worlds.keys() for shard in cluster.shards)
        await until(lambda: all(len(shard.rooms.matching({})) == 5 for shard in cluster.shards))
        for url in (one, two):
            assert names <= {room.name for room in await ow.list_rooms(url)}
            async with ow.connect(url, match={}) as matched:
                assert matched.room.name in names
        for host in hosts:
            async with ow.connect(two, code=host.room.code) as guest:
                assert guest.room.name == host.room.name


async def test_the_town_is_placed_whole_says_why_and_outlives_its_shard(nats):
    sets = ["pedestrian_density=0.1", "residents=4", "traffic_per_player=2"]
    async with Cluster(town.game, [nats.url], "town", 2, sets=sets, lease_s=3) as cluster:
        (away,) = [shard for shard in cluster.shards if not shard.host.worlds]
        said = ready_line(town.game, cluster.servers[away], cluster.terms, as_json=False)
        assert "Each world is placed whole on one shard, since the kits " in said
        assert "Dispatch" in said
        assert "Minds" in said

        ann = await cluster.enter_async_context(ow.connect(away.url, name="ann"))
        await until(lambda: ann.me)
        (home,) = [shard for shard in cluster.shards if shard.host.worlds]
        world, avatar = home.host.worlds["default"].engine.world, ann.me.id
        saving = world.save()
        await until(lambda: saving.done)
        tick, residents = world.tick, set(world.all("Townsperson").ids.tolist())
        cluster.kill(home)
        await until(lambda: ann.tick > tick + 5 and ann.connected and ann.me)
        (heir,) = [shard.host.worlds["default"].engine.world for shard in cluster.shards]
        assert (ann.me.id, set(heir.all("Townsperson").ids.tolist())) == (avatar, residents)
        assert residents
        assert cluster.counted("game_errors") == 0
