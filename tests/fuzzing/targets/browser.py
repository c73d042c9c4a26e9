"""The JavaScript client's parsers, in a Node process that is handed one case at a time."""

import subprocess
from pathlib import Path

import msgpack
from fuzzing.target import Target
from fuzzing.targets import land
from fuzzing.targets.clients import messages_of, overheard, snapshot_seeds

_SCRIPT = Path(__file__).parents[2] / "web/node/fuzzed.js"


class ScriptError(Exception):
    def __init__(self, stack):
        super().__init__(stack)
        self.where = next((line for line in stack.splitlines() if "file:" in line), stack)


class _InNode(Target):
    def __init__(self):
        command = ["node", "--max-old-space-size=128", "--single-threaded", _SCRIPT]
        self._node = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def _ask(self, *request):
        packed = msgpack.packb(request)
        self._node.stdin.write(len(packed).to_bytes(4, "little") + packed)
        self._node.stdin.flush()
        answer = self._node.stdout.readline().decode().strip()
        if answer == "allocated":
            raise MemoryError("the heap of Node grew too much")
        if answer not in ("taken", "refused"):
            raise ScriptError(answer.replace("\t", "\n") or "Node has ended")
        return answer == "taken"

    def close(self):
        self._node.kill()
        self._node.wait()


class Snapshots(_InNode):
    def __init__(self):
        super().__init__()
        self.seeds = [*snapshot_seeds(), overheard(holds=True)[1]]
        self._ask("keepWelcome", overheard(holds=False)[0])

    def run(self, case):
        return self._ask("play", list(messages_of(case)))


class Welcomes(_InNode):
    def __init__(self):
        super().__init__()
        self.seeds = [[overheard(holds=False)[0]]]
        self._rest = list(messages_of(snapshot_seeds()[1]))

    def run(self, case):
        return self._ask("play", self._rest, case[0])


class Tiles(_InNode):
    seeds = land.Tiles.seeds

    def run(self, case):
        return self._ask("tile", land.tile_of(case))
