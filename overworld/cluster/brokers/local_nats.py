"""A nats-server of the cluster's own, on loopback and behind a token."""

import asyncio
import contextlib
import ctypes
import functools
import json
import logging
import secrets
import shutil
import signal
import sys
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from overworld.failure import FAILED, Failure

log = logging.getLogger("overworld.cluster")

_RESTART_AFTER_S = 1.0
_START_S = 30.0
_PR_SET_PDEATHSIG = 1
_HOW_TO_GET = (
    "Install it with `apt-get install nats-server`, `brew install nats-server` or from "
    "https://nats.io/download, or give --nats URL."
)


def as_a_child() -> dict[str, Any]:
    """Options for a process that gets no Ctrl-C of its own, and on Linux ends with this one."""
    if sys.platform != "linux":
        return {"start_new_session": True}
    end_with_parent = functools.partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, signal.SIGKILL)
    return {"start_new_session": True, "preexec_fn": end_with_parent}


def find_nats_server() -> str:
    # Debian puts it in /usr/sbin, which is not on a user's path.
    beside = f"{Path(sys.executable).parent}:/usr/sbin:/usr/local/sbin"
    if (path := shutil.which("nats-server") or shutil.which("nats-server", path=beside)) is None:
        raise Failure(f"a cluster needs the program nats-server, and it is missing. {_HOW_TO_GET}")
    return path


def _write_private(path: Path, text: str) -> None:
    path.touch(0o600)
    path.write_text(text)


@contextlib.contextmanager
def _holding(folder: Path) -> Iterator[None]:
    """nats-server itself would share its folder with another, and both would spoil it."""
    lock = FileLock(folder / "lock")
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise Failure(f"another cluster is running on {folder}; give each its own") from None
    except OSError as error:
        raise Failure(f"cannot keep a cluster in {folder}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


class _Server:
    def __init__(self, folder: Path) -> None:
        self.address, self.token = "nats://127.0.0.1:-1", f"t{secrets.token_hex(16)}"
        self._program, self._folder = find_nats_server(), folder
        self._process: asyncio.subprocess.Process | None = None

    async def start(self) -> None:
        """The first start picks a port, and the others keep it."""
        self._configure()
        process = self._process = await asyncio.create_subprocess_exec(
            self._program, "-c", self._folder / "nats.conf", **as_a_child()
        )
        deadline_s = asyncio.get_running_loop().time() + _START_S
        while (address := self._bound()) is None:
            if process.returncode is not None or asyncio.get_running_loop().time() > deadline_s:
                await self.stop()
                raise Failure(f"nats-server did not start{self._last_words()}", FAILED)
            await asyncio.sleep(0.02)
        self.address = address

    async def keep(self) -> None:
        while self._process is not None:
            log.warning("nats-server ended with %d. Starting it again.", await self._process.wait())
            await asyncio.sleep(_RESTART_AFTER_S)
            try:
                await self.start()
            except Failure as failure:
                log.error("%s", failure)

    async def stop(self) -> None:
        if self._process is not None:
            if self._process.returncode is None:
                self._process.send_signal(signal.SIGINT)
            await self._process.wait()

    def _configure(self) -> None:
        folder = self._folder
        settings = {
            "listen": self.address.removeprefix("nats://"),
            "ports_file_dir": str(folder),
            "log_file": str(folder / "nats.log"),
            "jetstream": {"store_dir": str(folder)},
            "authorization": {"token": self.token},
        }
        try:
            for stale in folder.glob("*.ports"):
                stale.unlink()
            _write_private(folder / "nats.conf", json.dumps(settings, indent=1, ensure_ascii=False))
        except OSError as error:
            raise Failure(f"cannot keep a cluster in {folder}: {error.strerror}") from None

    def _bound(self) -> str | None:
        with contextlib.suppress(StopIteration, ValueError):  # until it is written whole
            return str(json.loads(next(self._folder.glob("*.ports")).read_text())["nats"][0])
        return None

    def _last_words(self) -> str:
        """Quoted, since a temporary folder is gone before anyone could look."""
        with contextlib.suppress(OSError, IndexError):
            return f": {(self._folder / 'nats.log').read_text(errors='replace').splitlines()[-1]}"
        return ""


@contextlib.asynccontextmanager
async def local_nats(folder: Path) -> AsyncIterator[str]:
    """Gives its URL, which is in the file `url` there too. It is started again if it dies."""
    server = _Server(folder)
    async with contextlib.AsyncExitStack() as stack:
        stack.enter_context(_holding(folder))
        stack.push_async_callback(server.stop)
        await server.start()
        _write_private(folder / "url", url := server.address.replace("://", f"://{server.token}@"))
        stack.callback(asyncio.create_task(server.keep()).cancel)
        yield url
