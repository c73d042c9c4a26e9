"""Saves, with good checksums and good compression round bad contents."""

import contextlib

import msgpack
import zstandard
from fuzzing import farm
from fuzzing.target import Target, refused

import overworld as ow
from gameplay.engine.saving.checking import check_world
from gameplay.engine.saving.document import decode
from gameplay.engine.saving.shapes import reading
from overworld.saving.archive import FORMAT, IDS, Archive, chunk_key, digest_of, save_key

_WORLD, _PROFILES = b"w" * 16, b"p" * 16  # in a case's manifest, in place of their digests


class InMemory(ow.SaveStore):
    def __init__(self, held):
        self.held = held
        self.get, self.put, self.commit = held.get, held.__setitem__, held.__setitem__

    get = put = commit = None

    def keys(self, prefix):
        return [key for key in self.held if key.startswith(prefix)]

    def _ignore(self, *_):
        pass

    open = close = delete = _ignore


def _with_digest(stored):
    return digest_of(body := FORMAT.to_bytes(2) + stored) + body


def _seed():
    sim = ow.Simulation(farm.game, save=(store := InMemory({})))
    world, session = sim.world, sim.join(account="ann").session
    session.profile.gold, session.team = 5, "red"
    session.data["goat"] = goat = farm.stock(world)
    goat.visibility = ow.Visibility(team="red")
    world.attach(goat, to=farm.stock(world))
    world.resource(farm.Almanac)
    world.set_timer(farm.Bleat(who=goat), every_s=0.1)
    sim.step()
    farm.stir(world, goat)
    archive = Archive(store)
    manifest = archive.manifest(sim.save())
    (chunk,), (profiles,) = manifest.worlds["default"]["chunks"], manifest.profiles.values()
    pieces = msgpack.Unpacker(strict_map_key=False)
    pieces.feed(archive.chunk(chunk, ""))
    listed = msgpack.packb(manifest.to_plain()).replace(chunk, _WORLD).replace(profiles, _PROFILES)
    seed = [listed, store.get(IDS)[18:], archive.chunk(profiles, ""), *map(msgpack.packb, pieces)]
    sim.stop()
    return seed


class SavedWorlds(Target):
    """Only the reading and checking of a world, since that can be tried much faster."""

    watched = ("gameplay.engine.saving.document", "gameplay.engine.saving.checking")

    def __init__(self):
        facts, *pieces = _seed()[3:]
        self.seeds = [[facts, *pieces], [facts, b"".join(pieces)]]

    def run(self, case):
        try:
            with reading("it"):
                check_world(decode([b"".join(case)]))
        except ow.SaveError as error:
            return refused(error)
        return True


class Saves(Target):
    """The parts are the manifest, the ids (still compressed), the profiles, and a world's pieces.

    A world that loads must then run, reach a player and be saved again.
    """

    watched = tuple(f"gameplay.engine.saving.{n}" for n in ("document", "filling", "restoring"))
    watched += ("gameplay.engine.saving.plain", "gameplay.engine.saving.task_trees")
    watched += ("overworld.saving.archive", "overworld.saving.loading")

    def __init__(self):
        listed, ids, profiles, facts, *pieces = _seed()
        # Most of a save is small columns, which would otherwise get most of the mutations.
        self.seeds = [[listed, ids, profiles, facts, *pieces]]
        self.seeds += [[listed, ids, profiles, facts, b"".join(pieces)]]

    def run(self, case):
        listed, ids, profiles, *pieces = [*case, b"", b""][: max(len(case), 3)]
        held = {IDS: _with_digest(ids)}
        for stand_in, raw in ((_WORLD, b"".join(pieces)), (_PROFILES, profiles)):
            digest = digest_of(stored := zstandard.compress(raw, 1))
            held[chunk_key(digest)], listed = stored, listed.replace(stand_in, digest)
        held[save_key(1)] = _with_digest(zstandard.compress(listed, 1))
        try:
            sim = ow.Simulation(farm.game, save=InMemory(held))
        except ow.SaveError as error:
            return refused(error)
        try:
            client = sim.join(account="ann")
            sim.run(0.1)
            assert client._uplink.closure is None, client._uplink.closure
        except ow.SaveError as error:  # a profile is read only when its player comes
            return refused(error)
        finally:
            with contextlib.suppress(ow.SaveError):  # it cannot add to damaged profiles
                sim.stop()
        return True
