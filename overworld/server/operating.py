"""The operator's parts of one server. Each is loaded only if it is asked for."""

import asyncio
import os
from pathlib import Path
from typing import TYPE_CHECKING

from gameplay.engine.engine import Engine

if TYPE_CHECKING:
    from overworld.admin.crashes import Crashes
    from overworld.admin.port import AdminPort
    from overworld.admin.tunables_file import TunablesFile
    from overworld.server.server import Server

AnyPath = str | os.PathLike[str]


class Operating:
    def __init__(
        self,
        admin_port: int | None = None,
        admin_token_file: AnyPath | None = None,
        tunables_file: AnyPath | None = None,
        crash_dir: AnyPath | None = None,
    ) -> None:
        if admin_port is not None and not (type(admin_port) is int and 0 <= admin_port <= 65_535):
            raise ValueError(f"admin_port is a whole number from 0 to 65535, not {admin_port!r}")
        self.admin: AdminPort | None = None
        self._admin_port = admin_port
        self._token_path, self._tunables_path, self._crash_dir = (
            None if path is None else Path(path).expanduser().absolute()
            for path in (admin_token_file, tunables_file, crash_dir)
        )
        self._file: TunablesFile | None = None
        self._watching: asyncio.Task[None] | None = None
        self._crashes: Crashes | None = None
        self._secrets: list[str] = []

    def prepare(self, server: "Server") -> None:
        """Before any world starts, so that a bad file or a port in use is reported first."""
        self._server = server
        if self._crash_dir is not None:
            server._host.on_crash = self._report_crash
        if self._tunables_path is not None:
            from overworld.admin.tunables_file import TunablesFile

            self._file = TunablesFile(self._tunables_path, server._host)
        if self._admin_port is not None:
            self.bind(self._admin_port)

    def bind(self, port: int) -> None:
        from overworld.admin.port import AdminPort

        self.admin = AdminPort(self._server, port, self._token_path)
        self._secrets.append(self.admin.token)

    async def start(self) -> None:
        if self._file is not None and self._watching is None:
            self._watching = asyncio.create_task(self._file.watch())
        if self.admin is not None:
            await self.admin.start()

    async def stop(self) -> None:
        if self._watching is not None:
            self._watching.cancel()
        if self.admin is not None:
            await self.admin.stop()

    def _report_crash(self, engine: Engine, culprit: str, error: BaseException) -> None:
        from overworld.admin.crashes import Crashes

        if self._crashes is None:
            assert self._crash_dir is not None
            self._crashes = Crashes(self._crash_dir, self._server._host.seed, self._secrets)
        self._crashes.report(engine, culprit, error)
