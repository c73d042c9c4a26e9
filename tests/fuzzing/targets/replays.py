"""Recordings, with good checksums and good compression round bad contents."""

import functools
import tempfile
import zlib
from pathlib import Path

from fuzzing import farm
from fuzzing.target import Target, refused

import overworld as ow
from gameplay.engine.tasks.runner import TaskRunner
from overworld.replays import archive, blocks, header
from overworld.replays.blocks import HEAD_BYTES, Kind, pack_block
from overworld.replays.header import Header

_FORGE = 0x80  # in place of a kind: a position in the next block's head, and bytes to put there


def _sealed(parts):
    """A part is a block's kind, its first and last tick, and what it holds."""
    made, forgery = [], b""
    for part in parts:
        kind, first, last = part[:3].ljust(3, b"\0")
        if kind == _FORGE:
            forgery = part[1:]
            continue
        listed = b"".join(block[:HEAD_BYTES] for block in made) if kind == Kind.INDEX else b""
        block = pack_block(kind, first, last, listed + part[3:])
        if forgery:
            at, new = forgery[0] % HEAD_BYTES, forgery[1:]
            head = (block[:at] + new + block[at + len(new) :])[: HEAD_BYTES - 4]
            block, forgery = head + zlib.crc32(head).to_bytes(4, "little") + block[HEAD_BYTES:], b""
        made.append(block)
    data = blocks.OPENING.pack(blocks.MAGIC, blocks.VERSION) + b"".join(made)
    if made and made[-1][0] == Kind.INDEX:
        data += blocks.ENDING.pack(len(data) - len(made[-1]), blocks.END_MAGIC)
    return data


def _tasks_at_first(store, *rest):
    """A runner makes a class for each task, which would be half of a case's time."""
    if "runner" not in vars(store.schema):
        store.schema.runner = TaskRunner(store, *rest)
    store.tasks = store.schema.runner


class Replays(Target):
    """A case with no header gets a valid one, whose classes are made only once."""

    watched = tuple(f"overworld.replays.{n}" for n in ("archive", "blocks", "cursor", "decoding"))
    watched += ("overworld.replays.pictures",)

    def __init__(self):
        archive.Header = functools.lru_cache(4)(Header)
        header.TaskRunner = _tasks_at_first
        path = Path(tempfile.mkdtemp(), "seed.owr")
        sim = ow.Simulation(farm.game, record=path)
        sim.join().set_input(x=1)
        goat = farm.stock(sim.world)
        for _ in range(3):
            farm.stir(sim.world, goat)
            sim.step()
        sim.world.despawn(farm.stock(sim.world))
        sim.stop()
        with ow.open_replay(path) as replay:
            source = replay._archive
            self._header, *parts = (bytes(head[:3]) + source.raw(head) for head in source.heads)
        index = bytes([Kind.INDEX, 0, 0])
        self.seeds = [parts] * 4 + [[bytes([_FORGE, 2, 0]), *parts, index], [self._header, *parts]]
        self._file = path.open("wb", buffering=0)

    def run(self, case):
        has_header = case[0][:1] == bytes([Kind.HEADER])
        self._file.seek(0)
        self._file.truncate(
            self._file.write(_sealed(case if has_header else [self._header, *case]))
        )
        try:
            with ow.open_replay(self._file.name) as replay:
                _ = replay.markers
                mirror = replay.at(replay.last_tick)
        except ow.ReplayError as error:
            return refused(error)
        for table in mirror._store.tables:
            for row in range(min(table.count, 1)):
                repr(
                    list(map(mirror._store.handle(table, row)._read_lane, table.layout.game_lanes))
                )
        return True

    def close(self):
        self._file.close()
