"""A file that cannot be used is refused by name, and left as it was."""

import contextlib
import shlex
import sqlite3

import keep
import pytest
from commandline import figures_of, overworld
from keep import keep_game

import overworld as ow
from overworld.saving import archive


@pytest.fixture
def path(tmp_path):
    """With the saves 3, 4 and 5, of the ticks 30, 40 and 50."""
    sim = ow.Simulation(keep_game(), save=tmp_path / "my world?.db")
    for _ in range(4):
        sim.run(0.5)
        sim.save()
    sim.run(0.5)
    sim.stop()
    return tmp_path / "my world?.db"


def refusal(path, game=None):
    before = path.read_bytes()
    with pytest.raises(ow.SaveError) as caught:
        ow.Simulation(game or keep_game(), save=path)
    assert path.read_bytes() == before
    assert str(path) in str(caught.value)
    return str(caught.value)


def run_sql(path, statement, *arguments):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, arguments).fetchall()


def last_written(path, prefix):
    query = "SELECT key, data FROM objects WHERE key LIKE ? ORDER BY rowid DESC"
    return run_sql(path, query, f"{prefix}%")[0]


def flip_a_bit(path, prefix):
    key, data = last_written(path, prefix)
    run_sql(
        path, "UPDATE objects SET data = ? WHERE key = ?", data[:-1] + bytes([data[-1] ^ 1]), key
    )


def test_the_last_few_saves_are_kept_and_nothing_else(path):
    listed, _ = figures_of("saves", path)
    ticks = {save["number"]: save["worlds"]["default"]["tick"] for save in listed["saves"]}
    assert ticks == {3: 30, 4: 40, 5: 50}
    assert len(run_sql(path, "SELECT key FROM objects WHERE key LIKE 'chunk/%'")) == 3


@pytest.mark.parametrize("part", ["chunk/", "save/"])
def test_a_damaged_save_is_refused_and_the_message_leads_to_the_one_before(path, part):
    flip_a_bit(path, part)
    message = refusal(path)
    assert "cannot load save 5" in message
    assert "fails its checksum" in message
    command = shlex.split(message.split("`")[1])
    assert overworld(*command[1:]).returncode == 0
    world = ow.Simulation(keep_game(), save=command[-1]).world
    assert world.tick == 40
    assert world.spawn(keep.Chest).id > 1 + 3 + 50 // 7  # the ids that save 5 had
    listing = overworld("saves", path)
    assert (listing.returncode, "Save 5: it is damaged" in listing.stdout) == (1, True)


def test_damage_anywhere_in_the_file_never_loads_as_another_world(path):
    whole, outcomes = path.read_bytes(), set()
    for at in range(0, len(whole), len(whole) // 40):
        copy = path.with_name(f"{at}.db")
        copy.write_bytes(whole[:at] + b"\xa5" * 64 + whole[at + 64 :])
        try:
            outcomes.add(ow.Simulation(keep_game(), save=copy).world.tick)
        except ow.SaveError:
            outcomes.add("refused")
    assert outcomes == {50, "refused"}


def test_a_file_that_was_cut_short_is_refused(path):
    path.write_bytes(path.read_bytes()[:6000])
    assert "damaged" in refusal(path)


def test_damage_to_the_record_of_ids_skips_far_ahead(path):
    flip_a_bit(path, "ids")
    assert ow.Simulation(keep_game(), save=path).world.spawn(keep.Chest).id > 2**40


def test_another_games_save_is_refused(path):
    assert "from the game 'keep', and this is 'chess'" in refusal(path, ow.Game("chess"))


def test_a_newer_format_is_refused(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(archive, "FORMAT", 2)
        ow.Simulation(keep_game(), save=path).stop()
    message = refusal(path)
    assert "written by a newer Overworld, in format 2" in message
    assert "Save 5, of" in message


def test_what_is_not_a_save_is_refused(tmp_path):
    (tmp_path / "game.py").write_text("print('not a database')\n" * 20)
    run_sql(tmp_path / "shop.db", "CREATE TABLE orders (id)")
    for name in ("game.py", "shop.db"):
        assert "it is not an Overworld save" in refusal(tmp_path / name)
    with pytest.raises(ow.SaveError, match="it is a folder"):
        ow.Simulation(keep_game(), save=tmp_path)
    with pytest.raises(ow.SaveError, match="there is no folder"):
        ow.Simulation(keep_game(), save=tmp_path / "nowhere" / "world.db")


def test_two_servers_cannot_open_one_file_by_any_name(path):
    sim = ow.Simulation(keep_game(), save=path)
    (link := path.with_name("link.db")).symlink_to(path)
    assert "another server has it open" in refusal(link)
    done = overworld("serve", "herd", "--port", 0, "--save", path)
    assert (done.returncode, "another server has it open" in done.stderr) == (2, True)
    sim.stop()
    assert ow.Simulation(keep_game(), save=link).world.tick == 50


def test_a_backup_can_be_made_while_a_server_runs_and_replaces_nothing(path):
    sim, backup = ow.Simulation(keep_game(), save=path), path.with_name("backup.db")
    sim.world.open_room(name="side")
    sim.step()
    sim.save()
    assert overworld("saves", path, "--without", "side", "--copy-to", backup).returncode == 0
    worlds = ow.Simulation(keep_game(), save=backup).worlds
    assert {name: world.tick for name, world in worlds.items()} == {"default": 51}
    assert "exists already" in overworld("saves", path, "--copy-to", backup).stderr


def test_a_file_that_is_deleted_under_a_server_is_an_error(path):
    sim = ow.Simulation(keep_game(), save=path)
    path.unlink()
    with pytest.raises(ow.SaveError, match="moved, replaced or deleted"):
        sim.save()
