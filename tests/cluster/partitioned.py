"""Two shards, each in a network namespace of its own, and a partition between them.

This is a program, which runs in a third namespace with NATS and a player. Each shard has one wire
to NATS and another to the player, so the one that is cut off can still be reached by clients.
"""

import asyncio
import contextlib
import ctypes
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from brokers import NatsServer, until

import overworld as ow
from benchmarks.cluster.ferry import FERRIES, Count
from benchmarks.cluster.fleet import Post, census, ready_line, shared_out, started
from overworld.cluster.brokers.local_nats import as_a_child

FOLDER, IP = Path(sys.argv[1]), sys.argv[2]


def ip(*commands, prefix=()):
    subprocess.run([*prefix, IP, "-batch", "-"], input="\n".join(commands), text=True, check=True)


def enter(namespace):
    assert ctypes.CDLL(None).setns(os.open(namespace, os.O_RDONLY), 0) == 0


def wire_up(stack, n):
    """A namespace, and the words that run a command in it."""
    holder = subprocess.Popen(["unshare", "--net", "cat"], stdin=-1, stdout=-1, **as_a_child())
    stack.enter_context(holder).stdin.write(b"\n")
    holder.stdin.flush()
    holder.stdout.readline()
    namespace = f"/proc/{holder.pid}/ns/net"
    inside = "nsenter", f"--net={namespace}"
    for name, net in ("front", f"10.8.{n}"), ("back", f"10.9.{n}"):
        ip(
            f"link add {name}{n} up type veth peer name {name} netns {holder.pid}",
            f"address add {net}.1/24 dev {name}{n}",
        )
        ip(
            "link set lo up",
            f"link set {name} up",
            f"address add {net}.2/24 dev {name}",
            prefix=inside,
        )
    return namespace, inside


async def tick_of(post):
    return json.loads(await post.ask("/inspect/overview"))["world"]["tick"]


async def main():
    async with contextlib.AsyncExitStack() as stack:
        ip("link set lo up")
        nats = stack.enter_context(NatsServer(FOLDER, host="0.0.0.0"))
        starts, posts = [], []
        for n in (1, 2):
            namespace, inside = wire_up(stack, n)
            reach = "--nats", nats.url.replace("0.0.0.0", f"10.9.{n}.1"), "--host", f"10.8.{n}.2"
            options = "--admin-port", 0, "--allow-guests", "--lease-s", 2, "--cells", 2, "--json"
            command = started(
                "shard", "benchmarks.cluster.ferry:game", *reach, *options, prefix=inside
            )
            threads = ThreadPoolExecutor(1, initializer=enter, initargs=[namespace])
            starts.append((await stack.enter_async_context(command), threads))
        for process, threads in starts:
            posts.append(Post(json.loads(await ready_line(process)), threads))
        await shared_out(posts)
        ann = await stack.enter_async_context(ow.connect(posts[0].url))
        await until(lambda: ann.me)
        everyone = await census(posts, but="Crate")
        assert len(everyone) == FERRIES + 1

        n = int(ann._uplink.link.uri.host.split(".")[2])
        cut_off, other = posts[n - 1], posts[2 - n]
        ip(f"link set back{n} down")
        await until(lambda: ann.connected and ann._uplink.link.uri.host != f"10.8.{n}.2")
        stood_at = await tick_of(cut_off)
        assert await census([other], but="Crate") == everyone
        assert await ann.command(Count()) == 1
        assert await tick_of(cut_off) == stood_at < await tick_of(other)

        ip(f"link set back{n} up")
        await shared_out(posts)
        assert await census(posts, but="Crate") == everyone
        assert ann.me.id in everyone
        print("one authority throughout")


asyncio.run(main())
