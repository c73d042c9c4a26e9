import json
import signal
import socket
import subprocess
import sys
import urllib.request

import pytest
from commandline import EXAMPLES, overworld, serving

import overworld as ow

GAME = """
import overworld as ow

class Tunables(ow.Tunables):
    a = ow.Int(0, 9)
    b = ow.Int(0, 9)
    c = ow.Int(0, 9)

class Ask(ow.Command):
    pass

game = ow.Game("asked", tunables=Tunables)

@game.on_command(Ask)
def ask(world, session, command):
    return [world.tunables.a, world.tunables.b, world.tunables.c, world.seed]

@game.on_stop
def stop(world):
    print("stopped", world.name)
"""


def test_the_contracts_bot_collects_coins_from_the_contracts_game():
    with serving(EXAMPLES / "coins.py") as server:
        assert server.ready_line.split()[-1] == server.url.replace("ws:", "http:") + "/"
        done = subprocess.run(
            [sys.executable, EXAMPLES / "coins_bot.py", server.url],
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert done.stdout.startswith("Magpie has "), done.stderr


async def test_a_flag_beats_the_environment_which_beats_the_file(tmp_path):
    (tmp_path / "asked.py").write_text(GAME)
    (tmp_path / "s.toml").write_text("seed = 7\n[tunables]\na = 1\nb = 1\nc = 1\n")
    variables = {"OVERWORLD_TUNABLES_B": "2", "OVERWORLD_TUNABLES_C": "2"}
    arguments = ("asked:game", "--config", "s.toml", "--set", "c=3")
    with serving(*arguments, cwd=tmp_path, **variables) as server:
        async with ow.connect(server.url) as client:
            assert await client.command("Ask") == [1, 2, 3, 7]


async def test_sigterm_drains_every_world_and_tells_clients_why(tmp_path):
    (tmp_path / "asked.py").write_text(GAME)
    with serving(tmp_path / "asked.py", "--worlds", "red, blue", "--json") as server:
        assert json.loads(server.ready_line)["worlds"] == ["red", "blue"]
        assert json.loads(server.ready_line)["page"] == server.url.replace("ws:", "http:") + "/"
        async with ow.connect(server.url, world="blue") as client:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(server.url.replace("ws:", "http:") + "/healthz") as page:
                assert json.load(page) == {"status": "ok", "worlds": 2, "players": 1}
            server.send_signal(signal.SIGTERM)
            with pytest.raises(ow.Disconnected, match="shutting down"):
                [tick async for tick in client.ticks()]
        out, log = server.communicate(timeout=60)
    assert (server.returncode, out) == (0, "")
    assert "stopped red" in log
    assert "stopped blue" in log


def test_a_second_signal_ends_a_server_whose_game_is_stuck(tmp_path):
    stuck = "def stuck(world, dt_s):\n    print(flush=True)\n    while True: pass\n"
    (tmp_path / "stuck.py").write_text(f"{GAME}{stuck}game.system(ow.Phase.LATE, every_s=1)(stuck)")
    with serving(tmp_path / "stuck.py") as server:
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        # Of two at once, one may go to another thread, and CPython can then overlook both.
        with pytest.raises(subprocess.TimeoutExpired):
            server.wait(1)
        server.send_signal(signal.SIGTERM)
        assert server.wait(60) == 1
        assert "in stuck" in server.stderr.read()


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = overworld("serve", "crowd", "--port", port)
    assert done.returncode == 1
    assert f"port {port} is in use" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("source", "status", "expected"),
    [
        ("import overworld\n\n1 / 0\n", 2, ['bad.py", line 3', "ZeroDivisionError"]),
        ("def broken(:\n", 2, ["failed to import", "SyntaxError"]),
        ("import overworld as ow\nmine = ow.Game('x')\n", 2, ["bad.py:mine"]),
        (GAME.replace("a = ow", "type_name = ow"), 2, ["Tunables.type_name", "reserved"]),
        (GAME + "game.on_start(lambda world: [][0])", 1, ["failed to start", "IndexError"]),
    ],
)
def test_a_bad_game_file_gets_its_cause_and_none_of_our_frames(tmp_path, source, status, expected):
    (tmp_path / "bad.py").write_text(source)
    done = overworld("serve", "bad.py", "--port", 0, cwd=tmp_path)
    assert done.returncode == status
    assert all(text in done.stderr for text in expected), done.stderr
    assert "loading.py" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["raom"], "Did you mean 'roam'?"),
        (["missing.py"], "there is no file missing.py"),
        (["roam", "--set", "entitys=5"], "Did you mean 'entities'?"),
        (["roam", "--set", "entities=-5"], "entities must be from 0 to"),
        (["roam", "--pace", "slow"], "--pace: pace cannot be 'slow'"),
        (["roam", "--lockstep-deadline-s", "nan"], "--lockstep-deadline-s: lockstep_deadline_s"),
        (["crowd", "--worlds", "a,a"], "a world named 'a' already"),
    ],
)
def test_wrong_usage_exits_with_2_and_the_way_out(arguments, expected):
    done = overworld("serve", *arguments, "--port", 0)
    assert done.returncode == 2
    assert expected in done.stderr


def test_help_loads_neither_numba_nor_numpy():
    done = overworld("--help", PYTHONPROFILEIMPORTTIME="1")
    assert all(command in done.stdout for command in ("new", "serve", "bots", "loadtest", "demo"))
    assert " typer" in done.stderr
    assert "numba" not in done.stderr
    assert "numpy" not in done.stderr
