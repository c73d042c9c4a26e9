import asyncio
import contextlib
import json
import logging
import socket
import stat
import subprocess
import sys

import aiohttp
import pytest
from commandline import serving
from operating import operated, until
from smallgames import hero_game

import overworld as ow

TOKEN = "a-token-of-the-operators-own"


async def test_every_route_but_the_pages_own_files_refuses_a_request_without_the_token():
    async with operated(hero_game()) as admin:
        token, guarded, files = admin.token, set(), set()
        wrong = [
            "",
            "Bearer",
            f"Bearer {token[:-1]}",
            f"Bearer {token}x",
            f"Basic {token}",
            "Bearer é",
        ]
        for route in admin.server._operating.admin.app.router.routes():
            path = route.resource.canonical
            is_file = path == "/" or path.endswith((".js", ".css", ".svg"))
            (files if is_file else guarded).add(path)
            for given in wrong[: 1 if is_file else None]:
                options = {"headers": {"Authorization": given}, "params": {"token": token}}
                async with admin.http.request(route.method, path, **options) as response:
                    assert response.status == (200 if is_file else 401), (path, given)
                    assert token not in await response.text()
        assert {"/metrics", "/readyz", "/api/kick", "/api/save", "/inspect/map"} < guarded
        assert "/" in files
        assert admin.server.world.stage is ow.Stage.RUNNING


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9", 200), ("[::1]", 200), ("game.example", 403), ("127.0.0.1.example", 403)],
)
async def test_only_a_loopback_name_is_accepted_as_the_host(host, status):
    async with operated(hero_game()) as admin:
        admin.headers["Host"] = host
        await admin.get("/api/worlds", status)
        await admin.get("/", status)


async def test_a_missing_token_file_is_made_private_and_is_kept(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    file, tokens = tmp_path / "new/token", set()
    for _ in range(2):
        async with ow.serve(hero_game(), port=0, admin_port=0, admin_token_file=file) as server:
            tokens.add(token := file.read_text().strip())
            reader, writer = await asyncio.open_connection(*server.admin_url[7:].split(":"))
            writer.write(f"GET / HTTP/1.1\r\nAuthorization : Bearer {token}\r\n\r\n".encode())
            assert b" 400 " in await reader.readline()
            writer.close()
    assert (len(tokens), stat.S_IMODE(file.stat().st_mode)) == (1, 0o600)
    assert str(file) in caplog.text
    assert token not in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
async def test_a_token_file_from_a_windows_editor_is_read(tmp_path, encoding):
    (file := tmp_path / "token").write_bytes(f"{TOKEN}\r\n".encode(encoding))
    async with (
        ow.serve(hero_game(), port=0, admin_port=0, admin_token_file=file) as server,
        aiohttp.ClientSession(headers={"Authorization": f"Bearer {TOKEN}"}) as http,
        http.get(f"{server.admin_url}/readyz") as response,
    ):
        assert response.status == 200


async def test_a_weak_token_or_a_taken_port_stops_the_server_from_starting(monkeypatch):
    monkeypatch.setenv("OVERWORLD_ADMIN_TOKEN", "hunter2")
    with pytest.raises(ValueError, match="16 to 512") as raised:
        await ow.serve(hero_game(), port=0, admin_port=0).__aenter__()
    assert "hunter2" not in str(raised.value)
    monkeypatch.setenv("OVERWORLD_ADMIN_TOKEN", TOKEN)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(OSError, match="in use"):
        await ow.serve(hero_game(), port=0, admin_port=taken.getsockname()[1]).__aenter__()


def test_serving_without_an_admin_port_loads_none_of_it():
    code = (
        "import sys, overworld.cli.serving;"
        "print({'aiohttp', 'prometheus_client', 'overworld.inspector'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


async def test_the_command_takes_its_token_from_the_environment_and_logs_json():
    arguments = "roam", "--set", "entities=5", "--admin-port", 0, "--log-format", "json", "--json"
    with serving(*arguments, OVERWORLD_ADMIN_TOKEN=TOKEN) as server:
        url, headers = json.loads(server.ready_line)["admin"], {"Authorization": f"Bearer {TOKEN}"}
        async with aiohttp.ClientSession(url, headers=headers) as http:
            assert (await http.post("/api/pause")).status == 200
        server.terminate()
        log = server.stderr.read()
    lines = [json.loads(line) for line in log.splitlines()]
    assert [line["world"] for line in lines if "paused" in line["message"]] == ["default"]
    assert {line["level"] for line in lines} == {"info"}
    assert TOKEN not in log


async def test_a_reloaded_server_takes_over_the_admin_port(tmp_path):
    game = "import overworld as ow\ngame = ow.Game({!r})\n".format
    (tmp_path / "game.py").write_text(game("first"))
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    arguments = "game.py", "--reload", "--admin-port", port
    with serving(*arguments, cwd=tmp_path, OVERWORLD_ADMIN_TOKEN=TOKEN):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers=headers) as http:

            async def name():
                with contextlib.suppress(aiohttp.ClientError):
                    return (await (await http.get("/inspect/overview")).json()).get("game")

            async def is_second():
                return await name() == "second"

            assert await name() == "first"
            (tmp_path / "game.py").write_text(game("second"))
            await until(is_second)
