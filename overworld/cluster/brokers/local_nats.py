"""A nats-server of the cluster's own, on loopback and behind a token."""

import asyncio
import contextlib
import ctypes
import functools
import json
import secrets
import shutil
import signal
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from overworld.failure import FAILED, Failure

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


def _configure(folder: Path, token: str) -> None:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for stale in folder.glob("*.ports"):
            stale.unlink()
        settings = {
            "listen": "127.0.0.1:-1",
            "ports_file_dir": str(folder),
            "log_file": str(folder / "nats.log"),
            "jetstream": {"store_dir": str(folder)},
            "authorization": {"token": token},
        }
        _write_private(folder / "nats.conf", json.dumps(settings, indent=1, ensure_ascii=False))
    except OSError as error:
        raise Failure(f"cannot keep a cluster in {folder}: {error.strerror}") from None


def _address_in(folder: Path) -> str | None:
    with contextlib.suppress(StopIteration, ValueError):  # until it is written whole
        return str(json.loads(next(folder.glob("*.ports")).read_text())["nats"][0])
    return None


@contextlib.asynccontextmanager
async def local_nats(folder: Path) -> AsyncIterator[str]:
    """Gives its URL, which is in the file `url` there too, for `overworld shard`."""
    program, token = find_nats_server(), secrets.token_hex(16)
    _configure(folder, f"t{token}")
    server = await asyncio.create_subprocess_exec(
        program, "-c", folder / "nats.conf", **as_a_child()
    )
    try:
        deadline_s = asyncio.get_running_loop().time() + _START_S
        while (address := _address_in(folder)) is None:
            if server.returncode is not None or asyncio.get_running_loop().time() > deadline_s:
                raise Failure(f"nats-server did not start; see {folder / 'nats.log'}", FAILED)
            await asyncio.sleep(0.02)
        _write_private(folder / "url", url := address.replace("://", f"://t{token}@"))
        yield url
    finally:
        if server.returncode is None:
            server.send_signal(signal.SIGINT)
        await server.wait()
