"""A save of each format that was ever released still loads."""

import json
import shutil
from pathlib import Path

import keep
import pytest
from commandline import overworld

import overworld as ow

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.mark.parametrize("number", [1, 2], ids=["with a player in it", "after a clean stop"])
def test_format_1_loads(tmp_path, number):
    kept, path = shutil.copy(FORMAT_1 / "world.db", tmp_path), tmp_path / "one.db"
    assert overworld("saves", kept, "--number", number, "--copy-to", path).returncode == 0
    expected = json.loads((FORMAT_1 / "expected.json").read_text())
    sim = ow.Simulation(keep.keep_game(), save=path)
    assert keep.described(sim.world) == expected["default"]
    room = sim.world.open_room(name=f"room-{expected['code'].lower()}")
    assert keep.described(sim.worlds[room.name]) == expected["room"]
    ann, bob = (sim.join(name, account=name).session.profile for name in ("ann", "bob"))
    assert (ann.gold, ann.title, bob.gold) == (41, "squire", 7)
    waves = sim.world.state.waves
    sim.run(0.35)
    assert sim.world.state.waves == waves + 1
    sim.assert_converged()
