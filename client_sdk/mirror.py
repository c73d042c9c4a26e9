"""A client's copy of what is in its scope."""

import functools

import numpy as np

from netcore.messages import Kind
from replication.netobjects.decoder import Decoder
from replication.netobjects.entity import Entity
from replication.netobjects.scene import Scene
from replication.netobjects.schema import Schema
from replication.netobjects.snapshot import read_snapshot
from replication.netobjects.store import Store
from replication.netobjects.wire import ENTER, SNAPSHOT_HEAD
from replication.synctree.differences import compile_alignment
from replication.synctree.nodes import Transform
from replication.synctree.records import Input


class Mirror(Scene):
    """The entities in a client's scope, as read-only clones. It has the queries of a World."""

    def __init__(self, store: Store, name: str) -> None:
        super().__init__(store)
        self.name = name

    def __repr__(self) -> str:
        return f"<Mirror of {self.name!r}, {self.entity_count} entities>"


@functools.cache
def compile_mirror() -> None:
    """Compile or load a mirror's kernels now, so that no link has to wait for that."""
    probe = type("Probe", (Entity,), {"transform": Transform()})
    schema = Schema(
        entities=[probe], events=[], commands=[], input=Input, size_m=(10, 10), tick_hz=20
    )
    store = Store(schema, is_mirror=True)
    enter = bytes([ENTER << 1, 1, 0, 0])  # entity 1, of type 0, with every field at its default
    Decoder(store).apply(read_snapshot(SNAPSHOT_HEAD.pack(Kind.SNAPSHOT, 0, 1, 1, 0) + enter))
    mirror = Mirror(store, "probe")
    mirror.nearest("Probe", to=np.zeros(2))
    mirror.pairs("Probe", "Probe", within_m=1)
    compile_alignment()
