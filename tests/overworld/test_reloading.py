"""`overworld serve --reload`, with real processes, files and clients."""

import asyncio
import contextlib
import json
import os
import signal
import socket
import subprocess
import threading

import psutil
import pytest
from commandline import COMMAND, environment, overworld, serving

import overworld as ow

GAME = """
import os, subprocess, sys
import overworld as ow
from rules.speed import WORD

class Player(ow.Entity):
    transform = ow.Transform()

class Tunables(ow.Tunables):
    level = ow.Int(0, 9)

class Ask(ow.Command):
    pass

class Do(ow.Command):
    code = ow.Text()

game = ow.Game("edited", entities=[Player], tunables=Tunables)
game.on_join(lambda world, session: world.spawn(Player, controller=session))
game.on_command(Ask)(lambda world, session, command: ["v1", WORD, world.tunables.level])
game.on_command(Do)(lambda world, session, command: exec(command.code, globals()))
is_stuck = False

@game.system(ow.Phase.LATE)
def spin(world, dt_s):
    if is_stuck:
        print("spinning")
        while True: pass

game.on_stop(lambda world: print("stop hook", flush=True))
"""
SLEEPER = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(200)'])"


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def server(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/speed.py").write_text("WORD = 'slow'\n")
    (tmp_path / "game.py").write_text(GAME)
    (tmp_path / "s.toml").write_text("[tunables]\nlevel = 1\n")
    with serving("game.py", "--reload", "--config", "s.toml", "--json", cwd=tmp_path) as server:
        server.log = []
        reader = threading.Thread(target=lambda: server.log.extend(server.stderr), daemon=True)
        reader.start()
        server.count = lambda text: sum(text in line for line in server.log)
        yield server
        server.kill()
        reader.join(60)
        print(*server.log)


@contextlib.asynccontextmanager
async def reloading(server, client):
    """Ends when the edit in its body has given a new server, and the client has joined that."""
    joins, reloads = [], server.count("Reloaded")
    client.on_enter(lambda entity: joins.append(entity.id) if entity == client.me else None)
    joins.clear()
    yield
    await until(lambda: server.count("Reloaded") > reloads and joins and client.connected)


async def test_each_kind_of_save_restarts_once_and_a_client_comes_back(server, tmp_path):
    async with ow.connect(server.url) as client:
        assert await client.command("Ask") == ["v1", "slow", 1]
        async with reloading(server, client):
            (tmp_path / "game.py.tmp").write_text(GAME.replace("v1", "v2"))
            (tmp_path / "game.py").rename(tmp_path / "game.py~")
            (tmp_path / "game.py.tmp").rename(tmp_path / "game.py")
        assert await client.command("Ask") == ["v2", "slow", 1]

        (tmp_path / "bot.py").write_text("# which the game does not import")
        async with reloading(server, client):
            for word in ("aaaa", "bbbb", "fast"):
                (tmp_path / "rules/speed.py").write_text(f"WORD = {word!r}\n")
        assert await client.command("Ask") == ["v2", "fast", 1]

        async with reloading(server, client):
            (tmp_path / "s.toml").write_text("[tunables]\nlevel = 2\n")
        assert await client.command("Ask") == ["v2", "fast", 2]
    server.send_signal(signal.SIGTERM)
    assert (server.wait(60), server.stdout.read()) == (0, "")
    await until(lambda: server.count("stop hook") == 4)
    assert (server.count("Reloaded"), server.count("bot.py"), server.count("detected")) == (3, 0, 0)
    assert server.count(f"(seed {json.loads(server.ready_line)['seed']})") == 3


async def test_a_bad_edit_leaves_the_server_running_until_it_is_mended(server, tmp_path):
    edits = [
        ("game.py", GAME + "game.on_start(lambda world: [][0])", "IndexError"),
        ("game.py", GAME + "os._exit(3)", "ended with status 3"),
        ("game.py", GAME + "print('spinning', flush=True)\nwhile True: pass", "spinning"),
        ("game.py", GAME + "import extra", "No module named 'extra'"),
        ("extra.py", "def broken(:", "SyntaxError"),
        ("s.toml", "prot = 1", "Did you mean 'port'?"),
    ]
    async with ow.connect(server.url) as client:
        for file, text, expected in edits:
            (tmp_path / file).write_text(text)
            await until(lambda expected=expected: server.count(expected))
            assert await client.command("Ask") == ["v1", "slow", 1]
        assert server.count("stop hook") == 0

        async with reloading(server, client):
            (tmp_path / "extra.py").write_text("")
            (tmp_path / "s.toml").write_text("")
        assert await client.command("Ask") == ["v1", "slow", 0]


async def test_a_stuck_or_crashed_server_is_replaced_at_the_next_edit(server, tmp_path):
    async with ow.connect(server.url, reconnect=ow.Reconnect(silence_s=120)) as client:
        stuck = asyncio.create_task(client.command("Do", {"code": "is_stuck = True"}))
        await until(lambda: server.count("spinning"))
        async with reloading(server, client):
            (tmp_path / "game.py").write_text(GAME.replace("v1", "v2"))
        assert await client.command("Ask") == ["v2", "slow", 1]
        assert server.count("was still running 2 s after")
        await asyncio.gather(stuck, return_exceptions=True)

        await client.command("Do", {"code": SLEEPER})
        family = psutil.Process(server.pid).children(recursive=True)
        (sleeper,) = [each for each in family if "time.sleep" in " ".join(each.cmdline())]
        sleeper.parent().kill()
        await until(lambda: server.count("ended with signal 9") and is_gone(sleeper))
    os.utime(tmp_path / "game.py")
    await until(lambda: server.count("Reloaded") == 2)
    async with ow.connect(server.url) as client:
        assert await client.command("Ask") == ["v2", "slow", 1]


async def test_bots_play_on_through_a_reload(server, tmp_path):
    (tmp_path / "bot.py").write_text(
        "async def bot(client):\n"
        "    async for _ in client.ticks():\n"
        "        print('sees', len(client.world.all('Player')), client.world.size_m[0], flush=True)"
    )
    arguments = ["bots", server.url, "--count", "3", "--seconds", "200", "--json"]
    bots = await asyncio.create_subprocess_exec(
        *COMMAND,
        *arguments,
        *("--bot", "bot.py", "--bot", "wander:2"),
        cwd=tmp_path,
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    try:
        async with asyncio.timeout(120):
            await bots.stderr.readuntil(b"measuring")
            (tmp_path / "game.py").write_text(GAME.replace("entities=", "size_m=77, entities="))
            await bots.stderr.readuntil(b"sees 3 77")
    finally:
        bots.send_signal(signal.SIGINT)
        out, _ = await bots.communicate()
    assert [json.loads(out)[key] for key in ("joined", "dropped", "bot_errors")] == [3, 0, 0]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
async def test_no_process_is_left_behind(server, number):
    async with ow.connect(server.url) as client:
        await client.command("Do", {"code": SLEEPER})
        family = psutil.Process(server.pid).children(recursive=True)
        server.send_signal(number)
        with pytest.raises(ow.Disconnected, match="shutting down"):
            [tick async for tick in client.ticks()]
    await until(lambda: all(map(is_gone, family)))
    assert server.wait(60) == (0 if number == signal.SIGINT else -number)
    assert (server.count("stop hook"), server.count("Traceback")) == (1, 0)


async def test_a_game_in_a_package_moves_to_the_port_that_its_settings_now_name(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/speed.py").write_text("WORD = 'slow'")
    (tmp_path / "rules/main.py").write_text(GAME)
    (tmp_path / "s.toml").write_text("port = 0")
    arguments = ("rules.main:game", "--reload", "--config", "s.toml")
    with serving(*arguments, cwd=tmp_path, OVERWORLD_PORT="") as server:

        def log_until(text):
            return next(line for line in server.stderr if text in line)

        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            (tmp_path / "s.toml").write_text(f"port = {port}")
            log_until(f"port {port} is in use")
            log_until("still running")
        (tmp_path / "rules/speed.py").write_text("WORD = 'fast'")
        assert f"ws://127.0.0.1:{port} " in log_until("Reloaded")
        async with ow.connect(f"ws://127.0.0.1:{port}") as client:
            assert await client.command("Ask") == ["v1", "fast", 0]


def test_a_game_that_never_started_ends_the_command(tmp_path):
    done = overworld("serve", "missing.py", "--reload", "--port", 0, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (2, "Error: there is no file missing.py\n")
