"""Crashes, full and slow disks, and files that are damaged or made to do harm."""

import asyncio
import contextlib
import random
import resource
import threading
import tracemalloc

import msgpack
import numpy as np
import pytest
from replays.bazaar import Trader, busy_game, quiet_game, record, seen

import overworld as ow
from overworld.replays import blocks, spool
from overworld.replays.blocks import Kind, pack_block
from overworld.replays.header import Header
from overworld.replays.pictures import pack_numbers
from overworld.replays.tape import Tape


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    path = tmp_path_factory.mktemp("made") / "a.owr"
    states = record(path, 45)
    with ow.open_replay(path) as replay:
        archive = replay._archive
        return path.read_bytes(), states, {head: archive.raw(head) for head in archive.heads}


def opened(tmp_path, data):
    (tmp_path / "b.owr").write_bytes(data)
    return ow.open_replay(tmp_path / "b.owr")


def read_all(tmp_path, data):
    with opened(tmp_path, data) as replay:
        return replay.at(replay.last_tick), list(replay.events()), replay.markers


def file_of(*parts):
    return blocks.OPENING.pack(blocks.MAGIC, 1) + b"".join(pack_block(*part) for part in parts)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def test_a_file_cut_off_at_any_byte_plays_up_to_its_last_whole_block(made, tmp_path, monkeypatch):
    data, states, heads = made
    with opened(tmp_path, data) as whole:  # making its classes anew for each size would be slow
        monkeypatch.setattr("overworld.replays.archive.Header", lambda _: whole._archive.header)
    timed = [head for head in heads if head.kind in (Kind.KEY, Kind.DELTAS)]
    with (tmp_path / "b.owr").open("r+b") as file:
        for size in reversed(range(len(data))):
            file.truncate(size)
            if size < timed[0].end:
                with pytest.raises(ow.ReplayError, match="ends before its first whole tick"):
                    ow.open_replay(file.name)
                continue
            last = max(head.last_tick for head in timed if head.end <= size)
            with ow.open_replay(file.name) as replay:
                assert (replay.last_tick, replay.is_complete) == (last, False)
                assert replay._archive.damage is None
                if size % 100 == 0 and last < len(states):
                    assert seen(replay.at(last)) == states[last]


def test_no_changed_byte_gets_past_verify(made, tmp_path):
    from overworld.cli.replaying import verify

    data, rng = made[0], random.Random(1)
    edges = [head.offset + at for head in made[2] for at in (0, 20)]
    for at in [0, 8, len(data) - 1, len(data) - 12, *edges, *rng.sample(range(len(data)), 30)]:
        spoilt = data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
        with pytest.raises(ow.ReplayError, match=r"b\.owr"), opened(tmp_path, spoilt) as replay:
            verify(replay)


def test_a_newer_file_and_another_kind_of_file_are_told_apart(made, tmp_path):
    with pytest.raises(ow.ReplayError, match=r"version 2, .* newer Overworld"):
        opened(tmp_path, made[0][:8] + b"\2" + made[0][9:])
    with pytest.raises(ow.ReplayError, match="not an Overworld recording"):
        opened(tmp_path, b"tick,id\r\n1,2\r\n")
    with pytest.raises(ow.ReplayError, match="copied as text"):
        opened(tmp_path, made[0].replace(b"\r\n", b"\n"))
    with pytest.raises(ow.ReplayError, match="not a file"):
        ow.open_replay(tmp_path)


def _spoil(value, rng):
    if isinstance(value, list | dict) and value and rng.random() < 0.9:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = _spoil(value[key], rng)
        return value
    huge = pack_numbers(np.array([2**62, 2**62, -5]))
    return rng.choice([None, -1, 2**63, 1e300, "x", b"", b"\1\1", huge, [], [[]], {}, True, 0, 1])


def test_nonsense_under_good_checksums_plays_or_gives_a_replay_error(made, tmp_path):
    rng, refused = random.Random(2), 0
    for _ in range(100):
        target = rng.choice(list(made[2]))
        spoilt = msgpack.packb(_spoil(msgpack.unpackb(made[2][target]), rng))
        parts = [(*head[:3], spoilt if head is target else raw) for head, raw in made[2].items()]
        try:
            read_all(tmp_path, file_of(*parts))
        except ow.ReplayError:
            refused += 1
    assert refused > 50


def test_a_small_file_cannot_ask_for_much_memory(made, tmp_path, monkeypatch):
    header = (Kind.HEADER, 0, 0, next(iter(made[2].values())))
    with monkeypatch.context() as patch:
        patch.setattr(blocks, "MAX_RATIO", 10**9)
        bomb = file_of(header, (Kind.KEY, 0, 0, bytes(50 << 20)))
    promises = file_of(header, (Kind.KEY, 0, 0, b"\xdd\x7f\xff\xff\xff" * 500))
    tracemalloc.start()
    try:
        for data in (bomb, promises):
            with pytest.raises(ow.ReplayError, match="damaged"):
                read_all(tmp_path, data)
        assert tracemalloc.get_traced_memory()[1] < 5 << 20
    finally:
        tracemalloc.stop()


def test_tiny_edits_cannot_have_a_long_default_copied_without_end(tmp_path):
    class Pack(ow.Node):
        cards = ow.List(ow.Bool(), max_items=10_000, default=[False] * 10_000)

    class Box(ow.Entity):
        pack = Pack()

    header = Header.of(ow.Game("boxes", entities=[Box]), "default", is_private=False)
    count = 100_000
    none, ones = pack_numbers(np.zeros(0, int)), pack_numbers(np.ones(count, int))
    entry = [0, none, [], ones, [ones] * 4 + [[[[0, 1]]] * count]]
    key = msgpack.packb([[0, [entry], []]])
    with pytest.raises(ow.ReplayError, match="copied from defaults"):
        read_all(tmp_path, file_of((Kind.HEADER, 0, 0, header.packed), (Kind.KEY, 0, 0, key)))


def test_a_world_that_compresses_very_well_is_still_readable(tmp_path):
    sim = ow.Simulation(quiet_game(), record=tmp_path / "a.owr")
    sim.world.spawn_many("Goat", 5000)
    sim.stop()
    with ow.open_replay(sim.recording) as replay:
        assert replay.at(1).entity_count == 5000


@contextlib.contextmanager
def disk_with_room_for(size_bytes):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_leaves_the_world_running_and_the_file_whole(tmp_path, caplog):
    sim = ow.Simulation(busy_game(), seed=1, record=tmp_path / "a.owr")
    sim.run(seconds=2)
    before = seen(sim.world)
    with disk_with_room_for(sim.recording.stat().st_size + 10):
        sim.run(seconds=3)
    assert caplog.text.count("Cannot record") == 1
    assert sim.counters["replay_blocks_lost"] == 3
    sim.run(seconds=2)
    after = seen(sim.world)
    sim.stop()
    with ow.open_replay(sim.recording) as replay:
        assert replay.is_complete
        assert (41, "gap", "ticks 41 to 100 could not be written") in replay.markers
        assert [seen(replay.at(tick)) for tick in (40, 70, 140)] == [before, before, after]


async def test_a_stuck_disk_holds_up_no_tick_and_fills_no_memory(tmp_path, monkeypatch):
    is_free, write = threading.Event(), Tape.write
    monkeypatch.setattr(spool, "MAX_WAITING_BYTES", 1)
    monkeypatch.setattr("overworld.replays.reel.BLOCK_S", 0.1)
    monkeypatch.setattr(Tape, "write", lambda *given: is_free.wait(60) and write(*given))
    async with ow.serve(busy_game(), port=0, record=tmp_path / "a.owr") as server:
        await until(lambda: server.counters.get("replay_blocks_lost", 0) >= 2)
        is_free.set()
        monkeypatch.setattr(spool, "MAX_WAITING_BYTES", 1 << 30)
        freed_at = server.world.tick
        await until(lambda: server.world.tick > freed_at + 10)
        tick, state = server.world.tick, seen(server.world)
    with ow.open_replay(server.recording) as replay:
        assert "gap" in [marker.kind for marker in replay.markers]
        assert seen(replay.at(tick)) == state


async def test_a_world_that_falls_asleep_has_its_last_ticks_on_disk(tmp_path):
    def traders_on_disk():
        with contextlib.suppress(ow.ReplayError), ow.open_replay(server.recording) as replay:
            return replay.at(replay.last_tick).entity_count

    async with ow.serve(quiet_game(), port=0, record=tmp_path / "a.owr") as server:
        server.world.spawn(Trader)
        await until(traders_on_disk)
        assert server.world._engine.is_asleep
