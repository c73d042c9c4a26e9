"""`overworld replay`, in a process that has none of the game's code."""

import csv
import json
import time

import numpy as np
import pytest
from commandline import figures_of, overworld, serving
from replays.bazaar import record, seen

import overworld as ow
from overworld.cli.app import main


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    path = tmp_path_factory.mktemp("made") / "a.owr"
    return path, record(path, 130)


@pytest.fixture
def replay_command(monkeypatch, capsys):
    """In this process, which is quicker. Returns the exit status and what it printed."""

    def run(*words, as_json=True):
        flags = ["--json"] if as_json else []
        monkeypatch.setattr("sys.argv", ["overworld", "replay", *map(str, words), *flags])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr().out
        return ended.value.code, json.loads(printed) if as_json else printed

    return run


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_server_that_is_killed_leaves_a_recording_that_plays(tmp_path):
    path = tmp_path / "roam.owr"

    def last_tick():
        try:
            with ow.open_replay(path) as replay:
                return replay.last_tick
        except ow.ReplayError:
            return 0

    with serving("roam", "--set", "entities=50", "--record", path):
        deadline_s = time.monotonic() + 120
        while not last_tick() and time.monotonic() < deadline_s:
            time.sleep(0.05)
    figures, done = figures_of("replay", "verify", path)
    assert (done.returncode, figures["ok"], figures["complete"]) == (0, True, False)
    assert figures["ticks"] == last_tick() > 0


def test_serve_refuses_a_path_that_it_cannot_record_to(tmp_path):
    done = overworld("serve", "crowd", "--port", 0, "--record", tmp_path / "no" / "a.owr")
    assert done.returncode == 2
    assert done.stderr.startswith("Error: cannot record to")


def test_a_replay_is_not_served_to_other_machines_unless_that_is_asked_for(made, replay_command):
    status, figures = replay_command("serve", made[0], "--host", "0.0.0.0", "--port", 0)
    assert status == 2
    assert "--allow-guests" in figures["error"]


def test_info_says_what_is_there(made, replay_command):
    status, figures = replay_command("info", made[0])
    assert (status, figures["ok"], figures["ticks"], figures["game"]) == (0, True, 130, "bazaar")
    assert figures["entities"]["Goat"] == 3
    assert "  tick 20: =round 0" in replay_command("info", made[0], as_json=False)[1]


def test_a_bad_file_gives_status_2_and_one_object(made, tmp_path, replay_command):
    data = bytearray(made[0].read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "bad.owr").write_bytes(data)
    status, figures = replay_command("verify", tmp_path / "bad.owr")
    assert (status, figures["ok"]) == (2, False)
    assert "damaged at byte" in figures["error"]
    status, figures = replay_command("export", tmp_path / "bad.owr", "--out", tmp_path / "a.csv")
    assert (status, (tmp_path / "a.csv").exists()) == (2, False)
    assert replay_command("info", tmp_path / "none.owr")[1]["ticks"] == 0


def test_a_cut_has_the_same_ticks_events_and_markers(made, tmp_path, replay_command):
    out = tmp_path / "cut.owr"
    status, figures = replay_command("cut", made[0], "--from", 33, "--to", 120, "--out", out)
    assert (status, figures["ticks"]) == (0, 87)
    assert replay_command("verify", out)[1]["complete"]
    with ow.open_replay(out) as part, ow.open_replay(made[0]) as whole:
        assert [seen(mirror) for _, mirror in part.play()] == made[1][33:121]
        assert list(part.events()) == list(whole.events(33, 120)) != []
        assert part.markers == [each for each in whole.markers if 33 <= each.tick <= 120]


def test_no_command_replaces_a_file(made, tmp_path, replay_command):
    (out := tmp_path / "a.csv").write_text("precious")
    for command in ("cut", "export"):
        status, figures = replay_command(command, made[0], "--out", out)
        assert (status, out.read_text()) == (2, "precious")
        assert "exists already" in figures["error"]


def test_csv_has_a_row_for_each_entity_and_no_formula(made, tmp_path, replay_command):
    tables = {}
    for table in ("entities", "events", "markers"):
        out = tmp_path / f"{table}.csv"
        _, figures = replay_command("export", made[0], "--out", out, "--table", table)
        tables[table] = rows_of(out)
        assert figures["rows"] == len(tables[table])
    cells = {cell for rows in tables.values() for row in rows for cell in row.values()}
    assert {"'=1+1", "'@risk", "'-angry", "'=round 0", 'say "hi",\nthen', "naïve ☃"} <= cells
    assert all(float(cell) < 0 for cell in cells if cell.startswith(("=", "+", "-", "@")))
    traders = [row for row in tables["entities"] if (row["tick"], row["type"]) == ("99", "Trader")]
    found = {
        int(r["id"]): (int(r["stats.score"]), dict(json.loads(r["stock.debts"]))) for r in traders
    }
    state = made[1][99]
    assert found == {k: (v[1][1], v[4]) for k, v in state.items() if k != "day" and len(v) == 6}


def test_numpy_arrays_match_the_mirrors(made, tmp_path, replay_command):
    replay_command("export", made[0], "--out", tmp_path / "a.npz", "--every", 10, "--from", 5)
    with np.load(tmp_path / "a.npz") as saved, ow.open_replay(made[0]) as replay:
        arrays = replay.arrays("Trader", 5, every=10)
        assert all(np.array_equal(saved[f"Trader/{name}"], arrays[name]) for name in arrays)
        assert np.unique(arrays["tick"]).tolist() == list(range(5, 130, 10))
        at, traders = arrays["tick"] == 65, replay.at(65).all("Trader")
        assert arrays["id"][at].tolist() == traders.ids.tolist()
        assert arrays["transform.x"][at].tolist() == traders.transform.x.tolist()
        with pytest.raises(ow.ReplayError, match="max_bytes=1000"):
            replay.arrays("Trader", max_bytes=1000)
