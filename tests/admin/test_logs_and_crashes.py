import io
import json
import logging
import os
import stat

import pytest
from operating import until
from smallgames import hero_game

import overworld as ow
from overworld.admin.logs import JsonLines, TextLines

FORGERY = 'hi\n12:00:00 ERROR forged\r{"level": "error"}\u2028\x1b[2J'


class Say(ow.Command):
    text = ow.Text(100)
    volume = ow.Int(0, 9)


class Keys(ow.Tunables, server_only=["key"]):
    key = ow.Text(default="the-shops-key")
    dogs = ow.Int(0, 9, default=4)


async def lines_of(formatter):
    game, logger = hero_game(), logging.Logger("game")
    logger.addHandler(handler := logging.StreamHandler(io.StringIO()))
    handler.setFormatter(formatter)
    game.on_start(lambda world: logger.info("start"))
    game.on_join(lambda world, session: logger.info("join"))
    game.on_command(Say)(lambda world, session, say: logger.info(say.text))
    async with ow.serve(game, port=0) as server, ow.connect(server.url) as ann:
        await ann.command("Say", {"text": FORGERY})
        logger.info("outside")
    return handler.stream.getvalue().splitlines()


async def test_json_lines_have_the_world_session_and_tick_that_apply():
    start, join, said, outside = map(json.loads, await lines_of(JsonLines()))
    assert (start["world"], start["tick"], "session" in start) == ("default", 0, False)
    assert (join["session"], said["session"], said["message"]) == (1, 1, FORGERY)
    assert said["tick"] > 0
    assert set(outside) == {"time", "level", "logger", "message"}


async def test_a_players_text_cannot_forge_a_text_line():
    lines = await lines_of(TextLines())
    records = [line for line in lines if not line.startswith(" ")]
    assert (len(records), all(map(str.isprintable, lines))) == (4, True)
    assert "[world=default tick=" in records[2]
    assert records[2].endswith("session=1] INFO hi")


async def test_a_crash_leaves_one_private_report_with_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "from-the-environment")
    game = hero_game(tunables=Keys)

    @game.on_command(Say)
    def say(world, session, command):
        raise RuntimeError(f"{command.text} at {world.tunables.key}:{os.environ['SHOP_PASSWORD']}")

    async with (
        ow.serve(game, port=0, seed=41, crash_dir=tmp_path) as server,
        ow.connect(server.url, name="ann") as ann,
    ):
        ann.set_input(x=0.5, stance="crouch")
        await until(lambda: server.world.sessions[0].input.x)
        for _ in range(2):
            with pytest.raises(ow.CommandError):
                await ann.command("Say", {"text": "my-password", "volume": 3})
    (file,) = tmp_path.iterdir()
    report = json.loads(file.read_text())
    assert (report["seed"], report["failed"], report["session"]) == (41, "say", 1)
    assert report["tick"] == report["commands"][0]["tick"] > 0
    assert report["traceback"][-1] == "RuntimeError: [hidden] at [hidden]:[hidden]"
    assert report["commands"][0]["fields"] == {"text": "[hidden]", "volume": 3}
    latest = report["inputs"][0]["recent"][-1]["fields"]
    assert (latest["x"], latest["stance"], report["tunables"]) == (0.5, "crouch", {"dogs": 4})
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


async def test_reports_are_bounded_in_number_and_size_and_other_files_are_left(tmp_path):
    game = hero_game()
    (tmp_path / "crash-notes.json").write_text("mine")
    for number in range(25):

        def fail(world, dt_s):
            raise ValueError("\N{PILE OF POO}" * 100_000)

        fail.__name__ = f"fail_{number}"
        game.system(ow.Phase.LATE)(fail)
    async with ow.serve(game, port=0, crash_dir=tmp_path) as server:
        await until(lambda: server.counters.get("game_errors", 0) >= 50)
    sizes = [file.stat().st_size for file in tmp_path.iterdir()]
    assert (len(sizes), min(sizes)) == (21, 4)
    assert max(sizes) <= 262_144


async def test_a_folder_that_cannot_be_written_is_logged_and_the_world_runs_on(tmp_path, caplog):
    (tmp_path / "file").touch()
    game = hero_game()
    game.system(ow.Phase.LATE)(lambda world, dt_s: 1 / 0)
    async with ow.serve(game, port=0, crash_dir=tmp_path / "file/crashes") as server:
        await until(lambda: server.counters.get("game_errors", 0) > 2)
    assert "Could not write a crash report" in caplog.text


async def test_a_world_that_fails_to_start_leaves_a_report(tmp_path):
    game = hero_game()
    game.on_start(lambda world: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        await ow.serve(game, port=0, crash_dir=tmp_path).__aenter__()
    assert "ZeroDivisionError" in next(tmp_path.iterdir()).read_text()
