"""`overworld cluster` and `overworld shard`, as processes that get real signals."""

import asyncio
import contextlib
import json
import os
import random
import shutil
import signal
import socket

import psutil
import pytest
from typer.testing import CliRunner
from web import programs

import overworld as ow
from benchmarks.cluster.ferry import FERRIES, Count
from benchmarks.cluster.fleet import Post, census, eventually, ready_line, shared_out, started
from overworld.cli.app import app
from overworld.cluster.brokers.local_nats import local_nats
from overworld.cluster.brokers.nats_access import NatsAccess
from overworld.cluster.brokers.nats_broker import NatsBroker
from overworld.failure import Failure

FERRY = "benchmarks.cluster.ferry:game"


def four_free_ports():
    """The first of them. They are below those that the system gives out by itself."""
    while True:
        first = random.SystemRandom().randrange(20_000, 30_000)
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            for port in range(first, first + 4):
                stack.enter_context(socket.create_server(("127.0.0.1", port)))
            return first


@contextlib.asynccontextmanager
async def cluster(store, lease_s):
    """It must end cleanly at SIGTERM, and leave no process behind."""
    programs.nats_server()
    ports = "--port", (port := four_free_ports()), "--admin-port", port + 2
    options = "--shards", 2, "--store", store, "--lease-s", lease_s, "--cells", 2, "--json"
    async with started("cluster", FERRY, *ports, *options) as process:
        ready = json.loads(await ready_line(process))
        assert (ready["game"], ready["cells"], ready["why_whole"]) == ("ferry", 4, None)
        yield process, [Post(each) for each in ready["shards"]]
        children = psutil.Process(process.pid).children()
        process.terminate()
        assert await process.wait() == 0
        assert [each for each in children if each.is_running()] == []


async def numbers_of(posts):
    return {each["shard"] for each in (await shared_out(posts))["shards"]}


async def count(client):
    async def ask():
        with contextlib.suppress(ow.CommandError):  # one that was in flight at a death fails
            return await client.command(Count())

    return await eventually(ask)


async def outlive_a_freeze_and_a_kill(store):
    async with cluster(store, 2) as (_, posts), ow.connect(posts[1].url) as ann:
        await count(ann)
        everyone = await census(posts, but="Crate")
        assert len(everyone) == FERRIES + 1
        for mishap in (signal.SIGSTOP, signal.SIGKILL):
            port = f":{ann._uplink.link.uri.port}"
            hers, other = sorted(posts, key=lambda post: not post.url.endswith(port))
            number = (await hers.survey())["shard"]
            os.kill(hers.pid, mishap)

            async def is_inherited(other=other, number=number):
                return number not in [each["shard"] for each in (await other.survey())["shards"]]

            await eventually(is_inherited)
            await count(ann)
            if mishap is signal.SIGSTOP:
                assert await census([other], but="Crate") == everyone
                os.kill(hers.pid, signal.SIGCONT)
            assert number not in await numbers_of(posts)
            assert await census(posts, but="Crate") == everyone
        return [each for each in everyone if each != ann.me.id]


async def test_a_cluster_outlives_a_freeze_a_kill_a_stop_and_a_rolling_restart(tmp_path):
    ferries = await outlive_a_freeze_and_a_kill(tmp_path)
    async with cluster(tmp_path, 20) as (process, posts), ow.connect(posts[0].url) as bob:
        replies = [await bob.command(Count())]
        old, mirror = await numbers_of(posts), bob.world

        async def is_renewed():
            return not old & await numbers_of(posts)

        process.send_signal(signal.SIGHUP)
        renewal = asyncio.create_task(eventually(is_renewed))
        while not renewal.done():
            replies.append(await bob.command(Count()))
            await asyncio.sleep(0.1)
        assert await renewal
        assert (replies, bob.world is mirror) == (list(range(1, len(replies) + 1)), True)
        assert await census(posts, but="Crate") == sorted([*ferries, bob.me.id])


def test_a_cluster_reads_its_ports_as_serve_does_and_passes_its_flags_on(tmp_path, monkeypatch):
    plans = []
    monkeypatch.setattr("overworld.cli.clustering.run_cluster", lambda p, **_: plans.append(p))
    (config := tmp_path / "server.toml").write_text("port = 9000")
    flags = ["--cells=2", "--whole", "--set=a=-1", "--set=b=2", f"--config={config}"]
    flags += ["--log-format=json", "--no-guests"]
    CliRunner().invoke(app, ["cluster", *flags, "roam"], env={"OVERWORLD_ADMIN_PORT": "9100"})
    (plan,) = plans
    assert (plan.settings.port, plan.settings.admin_port, plan.passed) == (9000, 9100, flags)


async def test_its_own_nats_has_its_folder_to_itself_and_is_started_again(tmp_path):
    programs.nats_server()
    async with local_nats(tmp_path) as url:
        with pytest.raises(Failure, match="another cluster is running"):
            await local_nats(tmp_path).__aenter__()
        (server,) = [c for c in psutil.Process().children() if str(tmp_path) in str(c.cmdline())]
        server.kill()
        async with NatsBroker(NatsAccess(urls=(url,))) as broker:
            assert await broker.get("charter") is None
        assert not server.is_running()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("cluster roam", "apt-get install nats-server"),
        ("cluster roam --nats nats://127.0.0.1:1 --store data", "excludes --nats"),
        ("cluster roam --port 65535", "past 65535"),
        ("cluster roam --admin-port 7778", "overlap. Give --admin-port 7779"),
        ("cluster roam --name a.b", "--name takes"),
        ("cluster roam --log-format xml", "--log-format: "),
        ("shard roam --nats 127.0.0.1:1", "--nats takes URLs"),
        ("shard roam --nats nats://127.0.0.1:1 --name a.b", "--name takes"),
        ("shard roam --nats nats://127.0.0.1:1 --nats-creds-file absent", "cannot read absent"),
        ("shard roam --nats nats://127.0.0.1:1 --host 0.0.0.0", "Give --advertise"),
        ("shard roam --nats nats://127.0.0.1:1 --advertise game.example", "--advertise: "),
    ],
)
def test_a_mistake_is_named(words, cause, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    monkeypatch.setattr("overworld.cli.clustering.start_logging", lambda *_: None)
    with pytest.raises(Failure, match=cause):
        CliRunner().invoke(app, words.split(), catch_exceptions=False)
