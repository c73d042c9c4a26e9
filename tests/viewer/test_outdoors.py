"""The viewer with land and a sky, judged by the pixels on its canvas."""

import json

import numpy as np
import pytest
import pytest_asyncio
from viewer.browsing import frames, holds, launched, visiting

import overworld as ow
from gameplay.terrain.layers import LAYERS, THINGS
from gameplay.terrain.tiles import encode_tile
from overworld.kits.props import Prop, Props
from overworld.kits.senses import Disturbance, disturb
from overworld.kits.sky import Sky
from overworld.kits.terrain import Atlas, Terrain, sketch

pytestmark = pytest.mark.asyncio(loop_scope="module")

HOME = (128, 128)


class Rambler(ow.Entity):
    transform = ow.Transform()


class Fox(ow.Entity, look=ow.Look(shape="square", color="#ff0000", size_m=3)):
    transform = ow.Transform()


def land():
    """Level grass with a lake, a lamp and a cave, beside a rough hill."""
    drawn = sketch(
        384,
        height=lambda x, y: np.where(x > 200, 30 + np.sin(x / 7) * y / 40, 20 - 9 * (x < 116)),
        sea_level_m=15,
        cave_floor=lambda x, y: 10 * (y > 136),
        cave_roof=lambda x, y: np.where(y > 300, 60, 14) * (y > 136),
        walls=[(250, 100, 280, 130)],
        props=[("tree", 140, 120), ("crate", 132, 124)],
        districts=["wild", "<b>park"],
        district="<b>park",
    )
    tiles = [dict(drawn.tile((n % 3, n // 3))) for n in range(9)]
    tiles[1]["lamps"] = np.array([(150, 116, 15)], THINGS["lamps"])
    blobs = {ow.Assets.hash_of(blob): blob for blob in map(encode_tile, tiles)}
    drawn.manifest.tiles[:] = [ow.Assets.hash_of(encode_tile(tile)) for tile in tiles]
    return Atlas(drawn.manifest, blobs.__getitem__)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def visit():
    game = ow.Game("moor", entities=[Rambler, Fox], events=[Disturbance], size_m=384, view_m=30)
    game.use(Terrain(land))
    game.use(Sky(speed=0))
    game.use(Props())

    @game.on_join
    def arrive(world, session):
        world.spawn(Rambler, at=HOME, controller=session, transform={"z": 20})

    async with launched() as browser, visiting(browser, game) as site:
        page = await site.open()
        await page.evaluate("""window.rgbAt = (x, y) => {
          const { camera, surface } = viewer;
          const at = [camera.screenX(x), camera.screenY(y), 1, 1];
          return [...surface.canvas.getContext("2d").getImageData(...at).data.slice(0, 3)];
        }; 0""")
        await holds(page, "viewer.scene.ground?.isReady(140, 120)")
        yield page, site.world


def shows(page, x, y, test):
    return holds(page, f"(([r, g, b]) => {test})(rgbAt({x}, {y}))")


async def test_the_browser_answers_as_the_server_does_to_the_last_bit(visit):
    page, world = visit
    ground = Terrain.of(world)
    x, y, z = np.random.default_rng(0).uniform((-5, -5, 5), (390, 390, 45), (2000, 3)).T
    script = """async ([points, layers]) => {
      const { ground } = viewer.scene;
      await ground.keep(192, 192, 192);
      return JSON.stringify(points.map(([x, y, z]) => [
        ground.height(x, y), ground.floor(x, y, z), ...layers.map((it) => ground.read(it, x, y)),
      ]));
    }"""
    theirs = json.loads(await page.evaluate(script, [np.c_[x, y, z].tolist(), list(LAYERS)]))
    layers = [ground.read(name, x, y).reshape(len(x), -1)[:, 0] for name in LAYERS]
    assert theirs == np.column_stack([ground.height(x, y), ground.floor(x, y, z), *layers]).tolist()


async def test_it_draws_land_water_and_props_and_hides_a_prop_that_is_destroyed(visit):
    page, world = visit
    await shows(page, 125, 120, "g > r + 30 && g > b + 30")
    await shows(page, 110, 120, "b > r + 60")
    await shows(page, 140, 120, "g < rgbAt(125, 120)[1] - 10")
    await shows(page, 132, 124, "r > g")
    await holds(page, "viewer.scene.props.entities.length")
    world.despawn(world.all(Prop))
    await holds(page, "!viewer.scene.props.entities.length")
    await shows(page, 132, 124, "g > r + 30")
    assert await page.evaluate("viewer.scene.props.standing(1, 0).map((it) => it.kind)") == ["tree"]


async def test_night_is_dark_but_for_lamps_and_fog_is_pale(visit):
    page, world = visit
    Sky.of(world).set_time(23.5)
    await shows(page, 125, 108, "g < 50 && rgbAt(150, 116)[1] > 100")
    Sky.of(world).set_time(12)
    Sky.of(world).set_weather("fog")
    await shows(page, 155, 112, "b > 110")
    assert "12:00fog" in await page.locator(".ow-sky").text_content()
    assert "<b>park" in await page.locator(".ow-sky").text_content()
    Sky.of(world).set_weather("clear")
    await shows(page, 155, 112, "b < 80")


async def test_snow_and_rain_fall(visit):
    page, world = visit
    specks = """(() => {
      const { data } = viewer.surface.canvas.getContext("2d").getImageData(320, 320, 100, 200);
      return data.filter((blue, n) => n % 4 === 2 && blue > data[n - 16] + 40).length;
    })()"""
    for weather in ("blizzard", "storm"):
        await holds(page, f"!{specks}")
        Sky.of(world).set_weather(weather)
        await holds(page, f"{specks} > 5")
        Sky.of(world).set_weather("clear")
    await shows(page, 155, 112, "b < 76 && g > 135")


async def test_an_entity_fades_at_the_edge_of_scope_and_is_faint_in_a_cave(visit):
    page, world = visit
    await page.evaluate("""window.reds = new Set();
      (function note() { reds.add(rgbAt(154, 128)[0]); requestAnimationFrame(note); })()""")
    is_between = "[...reds].some((red) => red > 110 && red < 240)"
    fox = world.spawn(Fox, at=(154, 128), transform={"z": 20})
    await shows(page, 154, 128, "r > 250")
    assert await page.evaluate(is_between)
    await page.evaluate("reds.clear()")
    fox.transform.x, fox.transform.y = 154, 300
    await shows(page, 154, 128, "r < 100")
    assert await page.evaluate(is_between)

    world.spawn(Fox, at=(134, 140), transform={"z": 10})
    await shows(page, 134, 140, "r > 120 && r < 170")
    (me,) = world.all(Rambler)
    me.transform.y, me.transform.z = 140, 10
    await shows(page, 134, 140, "r > 200 && rgbAt(128, 125)[1] < 40")
    me.transform.y, me.transform.z = 128, 20


async def test_a_disturbance_is_a_ring_for_a_moment(visit):
    page, world = visit
    await frames(page)
    disturb(world, "shout", HOME, heard_m=20)
    rings = "viewer.scene.layers.find((layer) => layer.rings).rings"
    assert await holds(page, f"{rings}[0]?.reachM") == 20
    await holds(page, f"!{rings}.length")
