"""A player's vehicle takes the same step in JavaScript as on the server."""

import base64
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from kits.vehicles.test_seats import Pad, Player
from socket_arena import until
from viewer.browsing import holds, launched, visiting
from web import programs

import overworld as ow
from overworld.kits.physics import Physics
from overworld.kits.terrain import Terrain, sketch
from overworld.kits.vehicles import Vehicles

STARTS = [
    ("sedan", (20, 20)), ("truck", (20, 75)), ("boat", (20, 240)), ("submarine", (20, 200)),
    ("helicopter", (100, 110)), ("plane", (10, 140)),
]  # fmt: skip
LEGS = [
    (10, {"x": 0, "y": 1, "jump": True, "sprint": False}),
    (110, {"jump": False}), (15, {"jump": True}), (25, {"x": 0.5, "jump": False}),
    (15, {"x": -1, "y": 0, "sprint": True}), (60, {"y": -1, "sprint": False}),
]  # fmt: skip


def make_game():
    def height(x, y):
        return np.select(
            [y < 50, y < 100, y < 170], [20, 20 + np.sin(x / 9) * np.cos(y / 7), 20], 0
        )

    game = ow.Game("track", entities=[Player], input=Pad, size_m=256)
    game.use(Terrain(sketch(256, sea_level_m=15, height=height, walls=[(60, 20.3, 64, 40)])))
    game.use(Physics(harm=0.001))
    game.use(Vehicles())
    return game


def fields_of(node):
    names = {*node._fields} - {"driver", "owner"}
    return {name: getattr(node, name) for name in names}


def test_each_kind_takes_the_same_path_in_javascript():
    sim = ow.Simulation(make_game())
    fleet, client, atlas = Vehicles.of(sim.world), sim.join(), Terrain.of(sim.world).atlas
    vehicles = [fleet.spawn(*start) for start in STARTS]
    drivers = [sim.world.spawn(Player, controller=client.session) for _ in vehicles]
    assert all(map(fleet.enter, drivers, vehicles))
    sim.run(seconds=0.5)
    given = {
        "manifest": json.loads(atlas.manifest.to_bytes()),
        "blobs": {it: base64.b64encode(atlas.blob(it)).decode() for it in atlas.manifest.tiles},
        "runs": [
            {name: fields_of(getattr(it, name)) for name in ("transform", "body", "chassis")}
            for it in vehicles
        ],
        "legs": [],
    }
    ends, pad = [], {}
    for ticks, changes in LEGS:
        client.set_input(**(pad := pad | changes))
        sim.run(seconds=ticks / 20)
        given["legs"].append((ticks, pad))
        poses = [(it.transform, it.body) for it in drivers]
        ends.append([(at.x, at.y, at.z, at.heading, body.vx, body.vy) for at, body in poses])
    command = programs.node(), Path(__file__).with_name("drive.mjs")
    done = subprocess.run(command, input=json.dumps(given), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert np.array(json.loads(done.stdout)) == pytest.approx(np.swapaxes(ends, 0, 1), abs=1e-6)
    assert vehicles[0].health.points < vehicles[0].health.full  # it clipped the wall


@pytest.mark.asyncio
async def test_the_viewer_predicts_a_car_and_its_driver_with_no_correction():
    game = make_game()
    game.on_join(lambda world, session: world.spawn(Player, at=(20, 143), controller=session))
    async with launched() as browser, visiting(browser, game) as site:
        page, fleet = await site.open(), Vehicles.of(site.world)
        car = fleet.spawn("sedan", (20, 140))
        assert fleet.enter(site.world.all(Player)[0], car)
        await holds(page, "viewer.client.me.rider.seat === 0 && viewer.client.step !== null")
        before = await page.evaluate("viewer.client.corrections")
        await page.keyboard.down("w")
        await until(lambda: car.transform.x > 23)
        await page.keyboard.down("d")
        await until(lambda: car.transform.heading < -0.6)
        assert await page.evaluate("viewer.client.step !== null")
        assert await page.evaluate("viewer.client.corrections") == before
