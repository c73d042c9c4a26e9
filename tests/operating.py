"""A server with an admin port, as its operator reaches it."""

import asyncio
import contextlib
import tempfile
import time
from pathlib import Path

import aiohttp

import overworld as ow


class Operator:
    def __init__(self, server, http, token):
        self.server, self.http, self.token = server, http, token
        self.headers = {"Authorization": f"Bearer {token}"}

    async def ask(self, method, path, status, **options):
        async with self.http.request(method, path, headers=self.headers, **options) as response:
            assert response.status == status, await response.text()
            is_json = response.content_type == "application/json"
            return await (response.json() if is_json else response.read())

    async def get(self, path, status=200, **query):
        return await self.ask("GET", path, status, params=query)

    async def post(self, path, status=200, **body):
        return await self.ask("POST", path, status, json=body)


@contextlib.asynccontextmanager
async def operated(game, **options):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "token")
        async with (
            ow.serve(
                game, port=0, seed=7, admin_port=0, admin_token_file=file, **options
            ) as server,
            aiohttp.ClientSession(server.admin_url) as http,
        ):
            yield Operator(server, http, file.read_text().strip())  # noqa: ASYNC240
        assert "server_errors" not in server.counters


async def until(check):
    """The first true result of `check`, which may be async."""
    deadline_s = time.monotonic() + 60
    while True:
        result = check()
        if result := await result if asyncio.iscoroutine(result) else result:
            return result
        assert time.monotonic() < deadline_s
        await asyncio.sleep(0.02)
