"""What a parser must provide to be fuzzed, and the cases that are kept for it."""

import asyncio
import hashlib
import importlib
import zlib
from pathlib import Path

import msgpack
from fuzzing.mutating import change_data

KEPT = Path(__file__).with_name("cases")
TARGETS = {  # the cheapest first
    "greetings": "links:Greetings",
    "inputs": "links:Inputs",
    "sockets": "links:Sockets",
    "frames": "links:Frames",
    "formulas": "texts:Formulas",
    "pieces": "clients:Pieces",
    "commands": "sessions:Commands",
    "records": "clients:Records",
    "uploads": "sessions:Uploads",
    "requests": "links:Requests",
    "snapshots-js": "browser:Snapshots",
    "snapshots": "clients:Snapshots",
    "manifests": "land:Manifests",
    "tiles": "land:Tiles",
    "roads": "land:Roads",
    "saved-worlds": "saves:SavedWorlds",
    "data-files": "texts:DataFiles",
    "replays": "replays:Replays",
    "welcomes-js": "browser:Welcomes",
    "tiles-js": "browser:Tiles",
    "welcomes": "clients:Welcomes",
    "saves": "saves:Saves",
}


class Target:
    """It is made anew after a fault. Otherwise, no case may depend on the one before it."""

    watched = ()  # the modules whose branches guide the search
    seeds = ()  # valid cases
    change_part = staticmethod(change_data)

    def run(self, case):
        """Seal a case's parts and parse them. True if they were taken, and `refused` if not.

        Whatever is taken is then used, since a parser that lets nonsense through is at fault too.
        """
        raise NotImplementedError

    def close(self):
        pass


def load(name):
    module, _, cls = TARGETS.get(name, name).partition(":")
    return getattr(importlib.import_module(f"fuzzing.targets.{module}"), cls)


def refused(error):
    """A refusal that came of running out of memory is a fault all the same."""
    while error is not None:
        if isinstance(error, MemoryError):
            raise error
        error = error.__context__
    return False


def kept_cases(name):
    paths = sorted((KEPT / name).glob("*.case"))
    return [msgpack.unpackb(zlib.decompress(path.read_bytes())) for path in paths]


def keep(name, packed):
    path = KEPT / name / f"{hashlib.sha256(packed).hexdigest()[:10]}.case"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(zlib.compress(packed))
    return path


class Nowhere(asyncio.Transport):
    """A transport that takes every byte."""

    def _ignore(self, *_, **__):
        return False

    write = close = abort = pause_reading = set_write_buffer_limits = _ignore
    is_closing = can_write_eof = write_eof = get_write_buffer_size = _ignore
