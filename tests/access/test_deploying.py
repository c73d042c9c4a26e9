"""The files in deploy/, as far as they can be run with no container engine and no root."""

import asyncio
import re
import socket
import ssl
import subprocess
import sys
import tomllib

import pytest
from commandline import ROOT
from gatehouse import KEY, certify, outcome, until
from rawclient import hello
from smallgames import hero_game
from web import programs

import overworld as ow
from overworld.settings import from_environment, from_file, gather

DEPLOY = ROOT / "deploy"


def test_the_image_copies_every_package_and_installs_from_the_checkout():
    text = (DEPLOY / "Dockerfile").read_text()
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    assert re.findall(r"^COPY (\w+) \1$", text, re.M) == build["targets"]["wheel"]["packages"]
    assert re.findall(r"pip install .* (\S+)", text) == ["."]
    settings = gather(from_environment(dict(re.findall(r"(OVERWORLD_\w+)=(\S+)", text))))
    with pytest.raises(ValueError, match="needs a key"):
        ow.serve(hero_game(), host=settings.host, access=settings.make_access())


def test_systemd_finds_nothing_wrong_with_the_unit(tmp_path):
    text = (DEPLOY / "overworld.service").read_text()
    unit = tmp_path / "overworld.service"
    unit.write_text(text.replace("/opt/overworld/bin/overworld", sys.executable))
    done = subprocess.run(
        [programs.systemd_analyze(), "verify", unit], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "overworld.service" not in done.stderr


def nginx_for(folder, port, server):
    site = (DEPLOY / "nginx.conf").read_text()
    for given, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "listen [::]:443 ssl;": "",
        "127.0.0.1:7777": server.url.removeprefix("ws://"),
        "/etc/letsencrypt/live/play.example.com/fullchain.pem": "cert.pem",
        "/etc/letsencrypt/live/play.example.com/privkey.pem": "key.pem",
    }.items():
        assert given in site
        site = site.replace(given, here)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; error_log stderr; events {{}}\n"
        f"http {{ access_log access.log; {scratch}\n{site} }}"
    )
    return subprocess.Popen([programs.nginx(), "-e", "stderr", "-p", folder, "-c", "nginx.conf"])


async def test_players_get_through_nginx_under_their_own_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    certify(tmp_path)
    settings = gather(from_file(DEPLOY / "server.toml"), from_environment({"OVERWORLD_KEY": KEY}))
    access = settings.make_access()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, token = f"wss://127.0.0.1:{port}", access.mint_token("ann")
    secure = {"ssl": ssl.create_default_context(cafile="ca.pem"), "hello": hello(token=token)}
    async with ow.serve(hero_game(), port=0, access=access) as server:
        nginx = await asyncio.to_thread(nginx_for, tmp_path, port, server)
        try:
            await until((tmp_path / "pid").exists)
            async with ow.connect(url, token=token, ca_file="ca.pem") as client:
                assert client.me is not None
            server.ban(address="127.0.0.2")
            assert await outcome(url, "192.0.2.7", local_addr=("127.0.0.2", 0), **secure) == 4021
            assert await outcome(url, "127.0.0.2", **secure) == "in"
            assert await outcome(url, origin="https://evil.example", **secure) == 403
        finally:
            nginx.terminate()
            nginx.wait()
    assert token not in (tmp_path / "access.log").read_text()
