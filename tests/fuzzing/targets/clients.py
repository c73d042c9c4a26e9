"""What the Python client reads from a server."""

import functools
import struct
from unittest import mock

from fuzzing import farm
from fuzzing.mutating import change_bytes
from fuzzing.target import Nowhere, Target, refused
from twins.reference import varint

import overworld as ow
from client_sdk.core import ClientCore
from client_sdk.fetching import Fetcher
from client_sdk.uplink import Uplink
from client_sdk.welcome import Welcome
from gameplay.engine.assets import hash_of
from netcore.closing import PeerFault
from netcore.handshake import Hello
from netcore.messages import PONG, Kind, pack, pack_message
from netcore.pieces import PIECE_BYTES, PIECE_HEAD
from replication.netobjects.decoder import Decoder
from replication.netobjects.snapshot import read_snapshot
from replication.netobjects.store import Store
from replication.netobjects.wire import HAS_EXACT, HAS_MAIL, RESET, SNAPSHOT_HEAD, SYNCED

_MAIL, _EXACT, _AS_IT_IS = b"\xf0", b"\xf1", 0x80


@functools.cache
def overheard(*, holds):
    """A welcome, and the parts of the messages that followed it."""
    sim, on_message = ow.Simulation(farm.game), Uplink.on_message
    with mock.patch.object(Uplink, "on_message", autospec=True, side_effect=on_message) as heard:
        _play(sim, holds)
    welcome, *rest = (call.args[1] for call in heard.call_args_list)
    snapshots = (message for message in rest if message[0] == Kind.SNAPSHOT)
    return welcome, [part for message in snapshots for part in _parts_of(message)]


def _play(sim, holds):
    client = sim.join(takes_authority=holds, predict=holds)
    goat = farm.stock(sim.world)
    sim.world.hand_over(goat, sim.world.sessions[0] if holds else None)
    for tick in range(7 if holds else 3):
        client.set_input(x=0.33 * tick % 1)
        if tick % 4 == 1:
            farm.stir(sim.world, goat)
        sim.step()
    sim.world.despawn(goat)
    farm.stock(sim.world)
    sim.step()


def _parts_of(message):
    snapshot = read_snapshot(message)
    if snapshot.mail:
        yield _MAIL + pack(snapshot.mail)
    if snapshot.exact:
        yield _EXACT + snapshot.exact
    yield message[:2] + message[4:10] + message[snapshot.records_at :]


def messages_of(parts):
    """Each snapshot gets the right number, and the sections that came before it the right sizes."""
    sections, number = {}, 0
    for part in parts:
        if part[:1] in (_MAIL, _EXACT):
            sections[part[:1]] = varint(len(part) - 1) + part[1:]
        elif len(part) >= 8 and part[0] == Kind.SNAPSHOT and not part[1] & _AS_IT_IS:
            flags = part[1] & ~(HAS_MAIL | HAS_EXACT)
            flags |= HAS_MAIL * (_MAIL in sections) | HAS_EXACT * (_EXACT in sections)
            head = struct.pack("<BBH", Kind.SNAPSHOT, flags, number := number + 1) + part[2:8]
            yield head + sections.pop(_MAIL, b"") + sections.pop(_EXACT, b"") + part[8:]
        else:
            yield part


def snapshot_seeds():
    parts = overheard(holds=False)[1]
    ends = [at + 1 for at, part in enumerate(parts) if part[0] == Kind.SNAPSHOT]
    others = [PONG.pack(Kind.PONG, 0, 1), pack_message(Kind.ROUTE, {"fallbacks": ["ws://a:1"]})]
    return [parts[: ends[0]], parts[: ends[1]], parts, [*parts[: ends[0]], *others]]


def _client(game):
    hello = Hello(takes_authority=game is not None, predict=game is not None)
    client = ClientCore(Uplink("ws://fuzz", hello, float), game, float, raises=True)
    client._uplink.link.transport = Nowhere()
    return client


def _read_everything(client):
    client._uplink.tick()
    for table in client._replica.store.tables:
        if table.count:
            entity = client._replica.store.handle(table, table.count - 1)
            repr([entity._read_lane(lane) for lane in table.layout.game_lanes])
            if table.layout.is_placed:
                client.drawn(entity)
            if table.layout.index in client._replica._tasks.lanes:
                repr(list(client._replica._tasks.forest_of(entity).walk()))


class Records(Target):
    """The records of a snapshot alone, since those can be tried much faster."""

    watched = ("replication.netobjects.decoder", "replication.synctree.containers")
    change_part = staticmethod(change_bytes)

    def __init__(self):
        self._schema = farm.game._blueprint().schema
        snapshots = list(map(read_snapshot, messages_of(overheard(holds=False)[1])))
        self._first = snapshots[0]
        self._head = SNAPSHOT_HEAD.pack(Kind.SNAPSHOT, 0, 2, 2, 0)
        self._decoder = None
        later = ([each.data[each.records_at :]] for each in snapshots[1:])
        self.seeds = [case for case in later if case[0] and self.run(case)]
        assert len(self.seeds) >= 2

    def run(self, case):
        if self._decoder is None:
            self._decoder = Decoder(Store(self._schema, is_mirror=True))
            self._decoder.apply(self._first)
        decoder = self._decoder
        try:
            decoder.apply(read_snapshot(self._head + b"".join(case)))
        except PeerFault as fault:
            if "malformed record" not in fault.reason:  # which is found before anything changes
                self._decoder = None
            return refused(fault)
        decoder.finish()
        decoder.apply(read_snapshot(SNAPSHOT_HEAD.pack(Kind.SNAPSHOT, RESET | SYNCED, 3, 3, 0)))
        decoder.finish()
        decoder.apply(self._first)
        return True


class Snapshots(Target):
    """And all else that follows a welcome, for a client that predicts and holds authority."""

    watched = ("client_sdk.replica", "client_sdk.uplink", "client_sdk.holding.holder")
    watched += ("replication.netobjects.decoder", "replication.netobjects.snapshot")
    watched += ("replication.synctree.containers", "replication.synctree.items")

    def __init__(self):
        welcome, held = overheard(holds=True)
        self._welcome = Welcome.unpack(welcome[1:])
        audit = pack_message(Kind.AUDIT, {"waiting": [1], "digest": [[0]] * 3})
        self.seeds = [*snapshot_seeds(), held, [*snapshot_seeds()[0], audit]]

    def run(self, case):
        client = _client(farm.game)
        client._uplink._on_welcome(self._welcome)
        try:
            for message in messages_of(case):
                client._uplink.on_message(message)
                client._uplink.tick()
        except PeerFault as fault:
            return refused(fault)
        _read_everything(client)
        return True


class Welcomes(Target):
    """A client builds its classes from the schema in one."""

    watched = ("client_sdk.welcome", "replication.netobjects.schema", "replication.synctree.fields")
    watched += ("replication.synctree.layout", "gameplay.engine.tasks.lanes")

    def __init__(self):
        self.seeds = [[overheard(holds=False)[0]]]

    def run(self, case):
        client = _client(None)
        try:
            for message in (case[0], *messages_of(snapshot_seeds()[1])):
                client._uplink.on_message(message)
        except PeerFault as fault:
            return refused(fault)
        _read_everything(client)
        return True


class Pieces(Target):
    watched = ("client_sdk.fetching",)
    _BLOB = bytes(PIECE_BYTES + 5)
    _HASH = hash_of(_BLOB)
    change_part = staticmethod(change_bytes)
    seeds = ([struct.pack("<IIH", at, PIECE_BYTES + 5, n) for at, n in ((0, 8192), (8192, 5))],)

    def send(self, message):
        pass

    def run(self, case):
        """A part is an offset, the asset's size, and how many bytes follow."""
        fetcher, head = Fetcher(self, float), bytes([Kind.PIECE]) + bytes.fromhex(self._HASH)
        fetcher.get(self._HASH)
        try:
            for part in case:
                piece = bytes(int.from_bytes(part[8:10], "little")) + part[10:]
                fetcher.take(head + part[: PIECE_HEAD.size - len(head)] + piece, 0)
            blob = fetcher.get(self._HASH)
        except PeerFault as fault:
            return refused(fault)
        except (KeyError, IndexError):
            raise
        except LookupError as error:
            return refused(error)
        assert blob in (None, self._BLOB)
        return blob is not None
