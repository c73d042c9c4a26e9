"""How `world.db` and `expected.json` were made. They are kept for good: never run this over them.

For a new format, copy this folder. Run with `PYTHONPATH=tests python make.py FOLDER`.
"""

import json
import sys
from pathlib import Path

from keep import described, keep_game

import overworld as ow


def make(folder):
    sim = ow.Simulation(keep_game(), seed=1, save=folder / "world.db")
    ann = sim.join("ann", account="ann", create={"mode": "fierce"}, label="Ann's keep")
    room = sim.worlds[ann.room.name]
    ann.session.avatar.purse.gold, ann.session.profile.title = 41, "squire"
    sim.run(1)
    ann.close()
    sim.run(2)
    first, second, *_ = sim.world.all("Chest")
    first.visibility = ow.Visibility(team="red")
    sim.world.attach(second, to=first)
    sim.join("bob", account="bob").session.avatar.purse.gold = 7
    sim.step()
    sim.save()  # with Bob in the world, as a crash would leave it
    sim.stop()
    expected = {"code": room.code, "room": described(room), "default": described(sim.world)}
    (folder / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
    (folder / "world.db-lock").unlink()


if __name__ == "__main__":
    make(Path(sys.argv[1]))
