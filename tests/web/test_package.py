"""The package that `npm pack` makes, installed elsewhere and run against a real server."""

import asyncio
import contextlib
import json
import shutil
import socket
import subprocess

import pytest
from commandline import ROOT
from web import programs, yard
from web.replaying import SCRIPTS

import overworld as ow

WEB = ROOT / "client_sdk/web"


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, npm = tmp_path_factory.mktemp("project"), programs.npm()
    (folder / "package.json").write_text("{}")
    tarball = run(npm, "pack", "--silent", WEB, cwd=folder).strip()
    run(npm, "install", "--offline", "--no-audit", "--no-fund", f"./{tarball}", cwd=folder)
    for name in ("play.mjs", "typed.mts"):
        shutil.copy(SCRIPTS / name, folder)
    return folder


@contextlib.asynccontextmanager
async def playing(project, act, url):
    """Node, as it plays one act. It must then end by itself, with no complaint."""
    command = (programs.node(), "--experimental-websocket", "--no-warnings", "play.mjs", act, url)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    node = await asyncio.create_subprocess_exec(*command, cwd=project, **pipes)
    try:
        async with asyncio.timeout(90):
            yield node
            assert ((await node.stderr.read()).decode(), await node.wait()) == ("", 0)
    finally:
        if node.returncode is None:
            node.kill()
        await node.communicate()


@pytest.mark.parametrize("tick_hz", [20, 240])
async def test_two_players_see_each_other_and_prediction_is_right_at_200_ms(project, tick_hz):
    async with ow.serve(yard.make_game(tick_hz=tick_hz), port=0) as server:
        async with playing(project, "predict", server.url) as node:
            corrections = await node.stdout.readline()
        # A server that a busy machine has stalled drops inputs, which no client can foresee.
        assert int(corrections) <= server.counters.get("inputs_dropped", 0)
        assert server.counters["closed_by_client"] >= 1


async def test_commands_and_events_happen_once_across_a_lost_link(project):
    async with ow.serve(yard.make_game(), port=0) as server, playing(project, "resume", server.url):
        pass


async def test_a_client_follows_a_restart_into_an_edited_game(project):
    async with (
        ow.serve(yard.make_game(), port=0) as old,
        playing(project, "restart", old.url) as node,
    ):
        assert await node.stdout.readline() == b"20\n"
        port = int(old.url.rpartition(":")[2])
        await old.stop(restarting=True)
        async with ow.serve(yard.make_game(tick_hz=30), port=port):
            assert await node.stdout.readline() == b"30 ann 1\n"


async def test_a_server_that_is_not_there_is_a_clear_error(project):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        async with playing(project, "unreachable", f"ws://127.0.0.1:{deaf.getsockname()[1]}"):
            pass


def test_the_package_is_private_and_needs_nothing(project):
    installed = project / "node_modules/overworld-client"
    manifest = json.loads((installed / "package.json").read_text())
    assert manifest["private"]
    assert [path.name for path in installed.parent.glob("[!.]*")] == ["overworld-client"]
    assert not (installed / "viewer").exists()


def test_typescript_compiles_against_the_declarations(project):
    options = ("--strict", "--noEmit", "--module", "nodenext", "--target", "es2022")
    run(programs.tsc(), *options, "typed.mts", cwd=project)


def test_the_declarations_are_current(tmp_path):
    run(programs.tsc(), "-p", "tsconfig.types.json", "--outDir", tmp_path, cwd=ROOT)
    made, kept = (
        {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.ts")}
        for folder in (tmp_path, WEB / "types")
    )
    assert "index.d.ts" in made
    assert made == kept, "run `npm run types`"


@pytest.mark.parametrize("path", sorted(SCRIPTS.glob("*.test.js")), ids=lambda path: path.name)
def test_the_node_tests_pass(path):
    assert "# fail 0" in run(programs.node(), "--test-reporter=tap", path, cwd=ROOT)
