"""The character controller in Python and in JavaScript, held to the same vectors.

A run starts `at` a point. Each of its legs is (ticks, x, y, sprint, jump), and has one of `ends`.
After a deliberate change to the controller, run this file to write those again.
"""

import base64
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from kits.physics.playground import Car, Player, make_game, place, play
from web import programs

import overworld as ow
from overworld.kits.physics import Physics
from overworld.kits.props import Props
from overworld.kits.terrain import Terrain

VECTORS = Path(__file__).with_name("character_vectors.json")
TREES = [(x, y) for x in (90, 92, 94.5) for y in (18, 20.25, 22)]
PARKED = {"x": 110, "y": 20, "heading": 0.5, "length_m": 4.4, "width_m": 1.8, "height_m": 1.4}
BODY = ("mode", "length_m", "width_m", "height_m", "step_m", "gravity", "vx", "vy", "vz")
CHARACTER = ("walk_m_s", "sprint_m_s", "swim_m_s", "jump_m_s", "stance")


def _height(x, y):
    """Strips along x: level, hills, a steep cone beside a lake, and a mountain with a cave."""
    hills = np.sin(x / 2) * np.cos(y / 3) * 1.5
    cone = np.maximum(6 - 1.4 * np.hypot(x - 20, y - 80), 0)
    lake = np.minimum(0.6 * np.hypot(x - 50, y - 80) - 5, 0)
    return 6 + np.select(
        [y < 40, y < 65, y < 95], [0, hills, cone + lake], np.clip(x - 25, 0, 5) * 3
    )


def _tunnel(x, y, value):
    return np.where((x > 24) & (x < 40) & (abs(y - 110) < 2), value - np.floor(x / 2 - 12) / 4, 0)


def course():
    game = make_game(
        Props(),
        physics=Physics(fall_m_s=100),
        height=_height,
        sea_level_m=5,
        top=lambda x, y: np.select([y > 30, x > 56, x > 54, x > 52, x > 50], [0, 0, 5, 1.5, 0.5]),
        walls=[(22, 15, 23, 25), (15, 24, 23, 25), (19, 17, 20, 18)],
        cave_floor=lambda x, y: _tunnel(x, y, 6),
        cave_roof=lambda x, y: _tunnel(x, y, 8.5),
        props=[("tree", *at) for at in TREES],
    )
    sim = ow.Simulation(game)
    sim.world.spawn(Car, at=(PARKED["x"], PARKED["y"], 6), transform={"heading": PARKED["heading"]})
    return sim


def in_python(runs):
    sim, paths = course(), []
    client, player = play(sim, (1, 1))
    for run in runs:
        sim.world.despawn(player)
        player, ends = sim.world.spawn(Player, at=run["at"], controller=client.session), []
        for ticks, x, y, sprint, jump in run["legs"]:
            client.set_input(x=x, y=y, sprint=bool(sprint), jump=bool(jump))
            sim.run(seconds=ticks / 20)
            body, stance = player.body, player.character.stance
            ends.append(
                [*place(player), player.transform.heading, body.vx, body.vy, body.vz, stance]
            )
        paths.append(ends)
    return paths


def in_javascript(runs):
    world = course().world
    atlas, player = Terrain.of(world).atlas, world.spawn(Player)
    tree = {"heading": 0, "length_m": 0, "width_m": 0.7, "height_m": 9}
    given = {
        "manifest": json.loads(atlas.manifest.to_bytes()),
        "blobs": {it: base64.b64encode(atlas.blob(it)).decode() for it in atlas.manifest.tiles},
        "body": {name: getattr(player.body, name) for name in BODY},
        "character": {name: getattr(player.character, name) for name in CHARACTER},
        "obstacles": [PARKED, *({"x": x, "y": y, **tree} for x, y in TREES)],
        "runs": runs,
    }
    command = programs.node(), VECTORS.with_name("walk.mjs")
    done = subprocess.run(
        command, input=json.dumps(given), capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("controller", [in_python, in_javascript])
def test_the_controller_passes_the_shared_vectors(controller):
    runs = json.loads(VECTORS.read_text())
    for run, ends in zip(runs, controller(runs), strict=True):
        assert ends == [pytest.approx(end, abs=1e-8) for end in run["ends"]], run["name"]


if __name__ == "__main__":
    runs = json.loads(VECTORS.read_text())
    for run, ends in zip(runs, in_python(runs), strict=True):
        run["ends"] = [[*(round(value, 9) for value in end[:-1]), end[-1]] for end in ends]
    VECTORS.write_text("[\n" + ",\n".join(map(json.dumps, runs)) + "\n]\n")
