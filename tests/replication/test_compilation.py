"""Nothing compiles during play. Each check runs in a new process, where nothing is loaded yet."""

import subprocess
import sys
from pathlib import Path

PRELUDE = """
import overworld as ow
from client_sdk.mirror import compile_mirror
from overworld.server.warmup import compile_kernels
from replication.jit import KERNELS

def signatures():
    return {kernel.py_func.__name__: len(kernel.signatures) for kernel in KERNELS}

def query(scene):
    rocks = scene.all("Rock")
    for among in (rocks, rocks[::2], rocks[::-1], rocks[:0], rocks[rocks.transform.x > 50]):
        scene.within(among, of=(1, 2), radius_m=30)
        scene.nearest(among, to=(1.5, 2))
        scene.pairs(among, among, within_m=3)
"""

SERVER = """
from twins import zoo
from twins.chaos import Chaos

compile_kernels()
compiled = signatures()
assert set(compiled.values()) == {1}, compiled
for options in ({}, {"rate_tiers": {10: 5, 20: 2}, "leave_ratio": 2, "size_m": (100, 120.5)}):
    sim = ow.Simulation(zoo.make_game(**options))
    chaos = Chaos(sim.world, 1, budgets=(300, 24_000))
    sim.step()
    for turn in range(6):
        client, _ = zoo.join(sim, schema_only=turn % 2 == 0)
        client.set_input(x=1, fire=True)
        for _ in range(8):
            chaos.stir()
            sim.step()
        query(sim.world)
        query(client.world)
    client.close()
    sim.run(0.2)
    sim.stop()
empty = ow.Simulation(ow.Game("empty"))
empty.join()
empty.run(0.2)
assert signatures() == compiled, signatures()
"""

CLIENT = """
from client_sdk.mirror import Mirror
from replication.netobjects.decoder import Decoder
from replication.netobjects.snapshot import read_snapshot
from replication.netobjects.store import Store
from twins import zoo
from twins.raw_client import RawClient, play

compile_mirror()
compiled = {name: count for name, count in signatures().items() if count}
wanted = {"parse_records", "apply_changes", "find_pairs", "find_within", "align"}
assert set(compiled) == wanted, compiled
sim = ow.Simulation(zoo.make_game())
client = RawClient(sim)
sim.world.spawn_many(zoo.Rock, 100, at=(60, 60), controller=client.session)
play(sim, [client], 1)
store = Store(sim.world._store.schema, is_mirror=True)
Decoder(store).apply(read_snapshot(client.messages[1]))
query(Mirror(store, "zoo"))
assert signatures().items() >= compiled.items(), signatures()
"""


def run(script):
    tests = Path(__file__).parents[1]
    paths = f"import sys; sys.path[:0] = {[str(tests), str(tests.parent)]!r}"
    command = [sys.executable, "-c", paths + PRELUDE + script]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_the_warm_up_compiles_every_kernel_and_play_compiles_no_more():
    run(SERVER)


def test_a_mirror_needs_no_more_than_compile_mirror_compiles():
    run(CLIENT)
