"""Run the Autobahn test suite against a server's links, on loopback. A failed case exits with 1.

The suite needs an echo server that takes text, and Overworld's protocol is binary. So this lets
text in as if it were binary, and checks its UTF-8. All else is the code that a game's links run.
"""

import argparse
import asyncio
import codecs
import json
import sys
import time
from collections import Counter
from http import HTTPStatus
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
from websockets.frames import Frame, Opcode

from netcore import eventloop, framing
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.limits import Limits
from netcore.plain_http import Page
from netcore.server_link import Listener
from overworld.server.plugged_link import PluggedLink
from overworld.server.switchboard import Switchboard, compile_socket_kernels
from replication.netobjects.frames import Frames

_AGENT = "overworld"
_COMPRESSION = ["12.*", "13.*"]
_GOOD = ("OK", "NON-STRICT", "INFORMATIONAL")
_TICK_S = 0.002
_MOST_S = 1800
_WHOLE_TEXT = 0x81
_HUGE = 1 << 30  # the suite sends up to 16 MiB in a message, as fast as it can
_LIMITS = Limits(message_bytes=_HUGE, messages_per_s=_HUGE, bytes_per_s=_HUGE, handshake_s=_MOST_S)


class _Echo(PluggedLink):
    """It is never pinged, since the suite would count that as a wrong answer."""

    def __init__(self, listener: Listener, counts: Counter[str]) -> None:
        super().__init__(listener, self)
        self._own_board, self._counts = Switchboard(input_fields=2), counts
        self._text: codecs.IncrementalDecoder | None = None

    def _read(self, data: bytes) -> None:
        super()._read(data)
        if self.is_open and not self._own_board.links:
            self.plug(self._own_board, 0)

    def _on_core_frame(self, frame: Frame) -> None:
        if frame.opcode is Opcode.TEXT:
            self._text = codecs.getincrementaldecoder("utf-8")()
            frame = Frame(Opcode.BINARY, frame.data, frame.fin)
        if self._text is not None and frame.opcode in (Opcode.BINARY, Opcode.CONT):
            try:
                self._text.decode(bytes(frame.data), frame.fin)
            except UnicodeDecodeError:
                raise PeerFault("the text is not UTF-8", CloseCode.BAD_TEXT) from None
        super()._on_core_frame(frame)

    def on_message(self, message: bytes) -> None:
        data = np.frombuffer(bytearray(framing.server_frame(message)), np.uint8)
        if self._text is not None:
            data[0], self._text = _WHOLE_TEXT, None
        self._counts["echoes through the switchboard"] += bool(self._own_board.links)
        frames = Frames(data, np.zeros(1, np.int64), np.array([len(data)]))
        self._own_board.write(frames, {0: cast(Any, SimpleNamespace(link=self))})

    def on_close(self, closure: Closure) -> None:
        pass

    def tick(self) -> None:
        if self._own_board.links:
            frames_left = self._frames_left
            data, sizes, _ = self._own_board.read()
            self._counts["reads by the switchboard"] += self._frames_left != frames_left
            for end, size in zip(sizes.cumsum().tolist(), sizes.tolist(), strict=True):
                head = framing.SMALL_MASKED_HEADER
                self.on_message(framing.payload_of(data.tobytes(), end - size, head, size - head))
        self.watch(time.perf_counter())


async def _run_suite(wstest: Path, folder: Path, cases: list[str]) -> Counter[str]:
    compile_socket_kernels()
    counts: Counter[str] = Counter()
    listener = Listener(_LIMITS, time.perf_counter, lambda _: Page(HTTPStatus.NOT_FOUND))
    loop = asyncio.get_running_loop()
    async with await loop.create_server(lambda: _Echo(listener, counts), "127.0.0.1", 0) as server:
        url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        spec = {"outdir": str(folder), "servers": [{"agent": _AGENT, "url": url}], "cases": cases}
        (folder / "spec.json").write_text(json.dumps(spec | {"exclude-cases": _COMPRESSION}))
        with (folder / "wstest.log").open("w") as log:
            command = wstest, "-m", "fuzzingclient", "-s", folder / "spec.json"
            # This process's settings for Python 3 would only confuse Python 2.
            suite = await asyncio.create_subprocess_exec(*command, stdout=log, stderr=log, env={})
        try:
            async with asyncio.timeout(_MOST_S):
                while suite.returncode is None:
                    for link in list(listener.links):
                        cast(_Echo, link).tick()
                    await asyncio.sleep(_TICK_S)
        finally:
            if suite.returncode is None:
                suite.kill()
            for link in list(listener.links):
                link.abort()
    return counts


def main() -> int:
    parser = argparse.ArgumentParser("scripts/autobahn", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="such as 5.* ; by default, all")
    parser.add_argument("--wstest", type=Path, required=True, help="the suite's program")
    parser.add_argument("--report", type=Path, default=Path("build/autobahn"), help="a folder")
    arguments = parser.parse_args()
    (folder := arguments.report.absolute()).mkdir(parents=True, exist_ok=True)
    (index := folder / "index.json").unlink(missing_ok=True)
    counts = eventloop.run(_run_suite(arguments.wstest, folder, arguments.cases or ["*"]))
    if not (results := index.exists() and json.loads(index.read_text()).get(_AGENT)):
        sys.exit(f"The suite ran no case; see {folder / 'wstest.log'}")
    verdicts = Counter(result["behavior"] for result in results.values())
    print(f"{len(results)} cases:", ", ".join(f"{n} {verdict}" for verdict, n in verdicts.items()))
    print(", ".join(f"{count:,} {what}" for what, count in counts.items()))
    has_failed = False
    for case, result in results.items():
        if not {result["behavior"], result["behaviorClose"]} <= {"OK", "INFORMATIONAL"}:
            print(f"{case}: {result['behavior']}, and its close {result['behaviorClose']}")
            has_failed |= result["behavior"] not in _GOOD or result["behaviorClose"] not in _GOOD
    print(f"The report is {folder / 'index.html'}")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
