"""These games tick slowly and have few players, so that a busy machine still holds them."""

import os
import pty
import re
import resource
import select
import signal
import socket
import subprocess
import time

import pytest
from commandline import COMMAND, EXAMPLES, environment, figures_of, overworld, serving

from overworld.loadtest.search import largest_held

GAME = """
import time

import overworld as ow

class Tunables(ow.Tunables):
    sleep_s = ow.Float(0, 1)
    lies = ow.Bool()

class Player(ow.Entity):
    transform = ow.Transform()

class Move(ow.Input):
    x = ow.Float(-1, 1)
    y = ow.Float(-1, 1)

class Ping(ow.Command):
    refuse = ow.Bool()

game = ow.Game("calm", entities=[Player], input=Move, tunables=Tunables, tick_hz=2)

@game.on_join
def enter(world, session):
    print("a line that must stay out of the JSON")
    world.spawn(Player, at=(500, 500), controller=session)

@game.on_command(Ping)
def ping(world, session, command):
    if command.refuse:
        raise ow.CommandError("no")

def walk(world, dt_s):
    players = world.owned(Player)
    players.transform.x += players.input.x
    time.sleep(world.tunables.sleep_s)
    if world.tunables.lies:  # stands in for a fault in dirty tracking: z changes unseen
        table = players._table
        z = table.layout.roots["transform"].lanes["z"].index
        table.reals[[z, z + len(table.layout.lanes)]] += 1

walk.__name__ = "<b>walk</b>"
game.system(ow.Phase.PHYSICS)(walk)
"""

PINGER = """
import overworld as ow

async def bot(client):
    assert client.me.transform.y == 500
    await client.command("Ping")
    try:
        await client.command("Ping", {"refuse": True})
    except ow.CommandError:
        pass
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "calm.py").write_text(GAME)
    (tmp_path / "pinger.py").write_text(PINGER)
    return tmp_path


def test_a_held_load_has_its_figures_and_a_report(folder):
    found, done = figures_of(
        *("loadtest", "calm.py", "--players", 24, "--seconds", 4, "--worlds", 2, "--ramp-s", 1),
        *("--bot", "pinger.py", "--bot", "wander:3", "--report", "report.html"),
        cwd=folder,
    )
    assert (found["held"], found["faults"], done.returncode) == (True, [], 0)
    assert (found["players"], found["entities"], found["verified_bots"]) == (24, 24, 20)
    assert (found["dropped"], found["mismatches"]) == (0, 0)
    assert 0 < found["tick_ms_p50"] <= found["tick_ms_p99"]
    for key in ("server_cpu_ms_per_tick", "server_rss_mb", "bytes_per_s", "input_latency_ms_p99"):
        assert found[key] > 0
    assert (found["commands"]["Ping"]["count"], found["commands"]["Ping"]["errors"]) == (12, 6)
    assert {"scope", "encode", "PHYSICS: <b>walk</b>"} <= found["time_per_tick_ms"].keys()
    assert "measuring" in done.stderr

    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "HELD: calm.py held 24 players" in page
    assert page.count("<svg") == 7
    assert "&lt;b&gt;walk" in page
    assert not re.search(r"<b>|<script|src=|href=|url\(", page)


def test_a_slow_game_is_not_held_and_the_verdict_says_why(folder):
    arguments = ("calm.py", "--players", 2, "--seconds", 3, "--set", "sleep_s=0.6")
    done = overworld("loadtest", *arguments, cwd=folder)
    verdict = done.stdout.partition("NOT HELD")[2]
    assert done.returncode == 1
    assert "the tick rate was" in verdict
    assert "the p99 tick took" in verdict
    assert "Time per tick" in done.stdout


def test_a_change_that_the_server_never_noticed_is_a_mismatch(folder):
    arguments = ("calm.py", "--players", 2, "--seconds", 2, "--set", "lies=yes")
    found, done = figures_of("loadtest", *arguments, cwd=folder)
    assert found["mismatches"] > 0
    assert not found["held"]
    assert "Player.transform.z" in done.stderr


def test_a_running_server_takes_bots_and_load_tests(folder):
    with serving("calm.py", "--limit", "players=25", cwd=folder) as server:
        arguments = ("--count", 22, "--seconds", 3, "--game", "calm.py")
        found, done = figures_of("bots", server.url, *arguments, cwd=folder)
        assert (found["joined"], found["dropped"], found["mismatches"]) == (22, 0, 0)
        assert found["snapshots_per_s"] > 0
        assert found["bytes_per_s"] > 0
        assert done.returncode == 0

        found, done = figures_of("loadtest", server.url, "--players", 30, "--seconds", 2)
        assert (found["held"], found["joined"], found["refused"]) == (False, 25, 5)
        assert "the server is full" in found["faults"][0]
        assert found["tick_hz"] > 0
        assert found["server_rss_mb"] is None


def test_the_search_ends_at_the_largest_load_that_is_held(folder):
    game = GAME.replace("    print(", "    assert len(world.sessions) <= 3\n    print(")
    (folder / "calm.py").write_text(game)
    arguments = ("calm.py", "--players", 2, "--seconds", 2, "--find-max")
    found, done = figures_of("loadtest", *arguments, cwd=folder)
    assert [(t["players"], t["held"]) for t in found["trials"]] == [
        (2, True),
        (4, False),
        (3, True),
    ]
    assert (found["max_players"], found["players"], done.returncode) == (3, 3, 0)


@pytest.mark.parametrize("capacity", [0, 1, 7, 100, 1234, 4096, 9000])
def test_the_search_comes_within_five_percent_in_few_runs(capacity):
    tried = []
    found = largest_held(100, 4096, lambda players: tried.append(players) or players <= capacity)
    assert min(capacity, 4096) / 1.05 <= found <= min(capacity, 4096)
    assert len(tried) <= 12


def test_a_bot_that_raises_fails_the_run_with_one_traceback(folder):
    (folder / "pinger.py").write_text("async def bot(client):\n    client.me.transform.ex\n")
    arguments = ("calm.py", "--players", 5, "--seconds", 1, "--bot", "pinger.py")
    found, done = figures_of("loadtest", *arguments, cwd=folder)
    assert (found["bot_errors"], done.returncode) == (5, 1)
    assert done.stderr.count("Player.transform has no field 'ex'") == 1


def test_a_rare_bot_is_tried_and_an_error_in_its_own_task_fails_the_run(folder):
    (folder / "pinger.py").write_text(
        "import asyncio\nasync def fail(): 1 / 0\nasync def bot(_): asyncio.create_task(fail())\n"
    )
    arguments = ("--players", 3, "--seconds", 1, "--bot", "pinger.py", "--bot", "wander:99")
    found, _ = figures_of("loadtest", "calm.py", *arguments, cwd=folder)
    assert (found["bot_errors"], found["held"]) == (1, False)


def test_a_report_never_replaces_a_file_of_another_kind(folder):
    done = overworld("loadtest", "calm.py", "--report", "calm.py", cwd=folder)
    assert (done.returncode, (folder / "calm.py").read_text()) == (2, GAME)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["loadtest", "crowd", "--bot", EXAMPLES / "coins_bot.py"], "async def bot(client)"),
        (["loadtest", "crowd", "--bot", "wander:0"], "a weight is a number above 0"),
        (["loadtest", "crowd", "--seconds", "nan"], "--seconds"),
        (["loadtest", "crowd", "--report", "no/such/folder.html"], "cannot write the report"),
        (["loadtest", "ws://127.0.0.1:1", "--set", "a=1"], "has its own settings"),
        (["bots", "http://127.0.0.1:1"], "is not a server's address"),
    ],
)
def test_wrong_usage_exits_with_2_before_any_load(arguments, expected):
    done = overworld(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert expected in done.stderr


def test_bots_say_so_when_there_is_no_server():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        done = overworld("bots", f"ws://127.0.0.1:{reserved.getsockname()[1]}", "--count", 3)
    assert done.returncode == 1
    assert "Is the server running?" in done.stdout


@pytest.mark.parametrize(("hard", "expected"), [(1024, '"joined": 100'), (64, "ulimit -n")])
def test_the_open_file_limit_is_raised_or_explained(folder, hard, expected):
    done = subprocess.run(
        [*COMMAND, "loadtest", "calm.py", "--players", "100", "--seconds", "1", "--json"],
        capture_output=True,
        text=True,
        cwd=folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, hard)),
    )
    assert expected in done.stdout + done.stderr


def test_the_demo_sums_up_when_there_is_no_terminal():
    done = overworld("demo", "--seconds", 1, "--players", 5)
    assert done.returncode == 0
    assert "5 joined, 0 refused, 0 dropped" in done.stdout
    assert re.search(r"Play at http://127.0.0.1:\d+", done.stderr)


@pytest.mark.parametrize("display", [":0", ""])
def test_the_demo_draws_a_map_and_opens_a_browser_if_there_is_a_display(display, tmp_path):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {opened}\n')
    browser.chmod(0o755)
    ours, theirs = pty.openpty()
    variables = environment(TERM="xterm", COLUMNS="100", LINES="30", PYTHONUTF8="1")
    variables |= {"BROWSER": str(browser), "DISPLAY": display, "WAYLAND_DISPLAY": ""}
    command = [*COMMAND, "demo", "roam", "--players", "5"]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=variables) as demo:

        def read_until(text):
            screen, deadline = b"", time.monotonic() + 200
            while text not in screen and time.monotonic() < deadline:
                screen += os.read(ours, 65536) if select.select([ours], [], [], 1)[0] else b""
            assert text in screen
            return screen.decode(errors="replace")

        try:
            screen = read_until(b"measuring")
            assert re.search("[\u2801-\u28ff]", screen)
            page = re.search(r"http://127.0.0.1:\d+", screen)[0]
            while display and not opened.exists():
                read_until(b"measuring")
            demo.send_signal(signal.SIGINT)
            assert "5 joined" in read_until(b"HELD")
            assert demo.wait(60) == 0
            assert opened.read_text() == f"{page}\n" if display else not opened.exists()
        finally:
            demo.kill()
            os.close(ours)
            os.close(theirs)
