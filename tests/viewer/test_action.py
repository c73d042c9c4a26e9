"""The panels for health, weapons, the law and missions, in a game that only uses those kits."""

import pytest
import pytest_asyncio
from playwright.async_api import expect
from viewer.browsing import PATIENCE_S, PHONE, holds, launched, visiting

import overworld as ow
from overworld.kits.combat import Arms, Combat
from overworld.kits.damage import Damage, Health, hurt
from overworld.kits.law import Law, Wanted
from overworld.kits.markers import Guide, Markers
from overworld.kits.physics import Body, Character
from overworld.kits.scripts import Scripts
from overworld.kits.terrain import Road, Terrain, sketch
from overworld.kits.vehicles import Rider, Vehicles

pytestmark = pytest.mark.asyncio(loop_scope="module")
expect.set_options(timeout=PATIENCE_S * 1000)

MARKUP = "Go <img src=x onerror=alert`1`> north."
# The mean place of a colour's pixels on a canvas, from -1 to 1 rightwards and upwards.
WHERE = """window.where = (selector, [r, g, b]) => {
  const canvas = document.querySelector(selector), { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  let [count, x, y] = [0, 0, 0];
  for (let n = 0; n < width * height; n++)
    if (data[4 * n] === r && data[4 * n + 1] === g && data[4 * n + 2] === b)
      [count, x, y] = [count + 1, x + (n % width), y + Math.floor(n / width)];
  return count ? [(2 * x) / count / width - 1, 1 - (2 * y) / count / height] : null;
}; 0"""
ROUTE = "where('.ow-minimap canvas', [199, 146, 255])"


class Pad(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)
    aim = ow.Angle()
    fire = ow.Bool()
    use = ow.Bool()
    weapon = ow.Int(0, 15)


class Outlaw(ow.Entity, look=ow.Look(shape="arrow")):
    """Its nodes are not named as the town's are."""

    transform = ow.Transform()
    body = Body()
    gait = Character()
    life = Health()
    seat = Rider()
    guns = Arms()
    record = Wanted()
    signs = Guide()


def frontier():
    game = ow.Game("frontier", entities=[Outlaw], input=Pad, size_m=256, view_m=60)
    game.use(Terrain(sketch(256, roads=[Road([(20, 60), (200, 60), (200, 240)])])))
    game.use(Damage())
    combat = game.use(Combat())
    game.use(Law())

    @game.use(Scripts()).mission()
    async def errand(mission):
        mission.hud.say(MARKUP)
        mission.hud.mark("goal", (200, 230), label="Well", color="#ff00ff", route=True)
        await mission.until(lambda: mission.players[0].seat.vehicle)
        return "Well done."

    @game.on_join
    def enter(world, session):
        player = world.spawn(Outlaw, at=(100, 66), controller=session)
        for weapon in ("rifle", "pistol", "fists"):
            combat.give(world, player, weapon, 40)

    return game


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def site():
    async with launched() as browser, visiting(browser, frontier()) as site:
        await (await site.open()).evaluate(WHERE)
        yield site


@pytest.fixture
def played(site):
    return site.pages[0], site.world, site.world.sessions[0].avatar


async def test_health_and_armour_are_meters(played):
    page, _, player = played
    health, armour = (page.get_by_role("meter", name=name) for name in ("Health", "Armour"))
    await expect(health).to_have_text("100")
    await expect(armour).to_be_hidden()
    player.life.points, player.life.armour = 25, 60
    await expect(health).to_have_text("25")
    await expect(armour).to_have_text("60")
    assert "ow-low" in await health.get_attribute("class")
    await expect(page.locator(".ow-viewer > canvas")).to_have_css("opacity", "1")


async def test_a_number_a_button_and_the_cycling_key_each_draw_a_weapon(played):
    page, _, player = played
    held = page.locator(".ow-belt > p")
    await expect(page.locator(".ow-slots > button")).to_have_text(["1fists", "2pistol", "3rifle"])
    await page.keyboard.press("3")
    await expect(held).to_contain_text("rifle")
    await page.get_by_role("button", name="pistol").click()
    await expect(held).to_have_text("pistol12/ 28")
    await page.keyboard.press("q")
    await expect(held).to_contain_text("rifle")
    await page.keyboard.press("1")
    await expect(held).to_have_text("fists")
    assert player.guns.weapon == "fists"


async def test_the_stars_follow_the_wanted_level(played):
    page, world, player = played
    await expect(page.locator(".ow-wanted")).to_be_hidden()
    for level in (1, 3):
        world.kit(Law).set_level(world, player, level)
        await expect(page.locator(".ow-stars > .ow-earned")).to_have_count(level)
    await expect(page.get_by_role("img", name="Wanted level 3")).to_be_visible()
    world.kit(Law).set_level(world, player, 0)
    await expect(page.locator(".ow-wanted")).to_be_hidden()


async def test_a_mission_has_a_line_a_blip_a_route_by_road_and_a_banner_at_its_end(played):
    page, world, player = played
    assert await page.evaluate(ROUTE) is None
    world.kit(Scripts).start(world, "errand", world.sessions)
    await expect(page.locator(".ow-line")).to_have_text(MARKUP)
    x, y = await holds(page, "where('.ow-minimap canvas', [255, 0, 255])")
    assert (x, y) == pytest.approx((200 / 128 - 1, 230 / 128 - 1), abs=0.04)
    x, y = await holds(page, ROUTE)  # round the corner; straight there, it would be (0.17, 0.16)
    assert (x, y) == pytest.approx((0.42, -0.11), abs=0.08)
    x, y = await holds(page, "where('.ow-viewer > canvas', [255, 0, 255])")
    assert min(x, y) > 0.2, "an arrow points north-east to it"

    Vehicles.of(world).spawn("van", (100, 63.5), owner=player)
    await page.keyboard.down("e")
    await expect(page.locator(".ow-news")).to_contain_text("Mission passedWell done.")
    await page.keyboard.up("e")
    await expect(page.locator(".ow-dash")).to_contain_text("km/hvan")
    await expect(page.locator(".ow-bindings")).to_contain_text("WASDdrive")
    await expect(page.locator(".ow-line")).to_be_hidden()
    await holds(page, f"!{ROUTE}")


async def test_a_death_is_told_with_its_cause(played):
    page, world, player = played
    hurt(world, player, 500, cause="fall")
    await expect(page.locator(".ow-news")).to_contain_text("You diedCause: fall")


async def test_on_a_phone_no_card_lies_on_another(site):
    await site.pages[0].close()
    page, world = await site.open(device=PHONE), site.world
    player = world.sessions[-1].avatar
    Markers.say(world, player, "Drive it to the fire station within three minutes.")
    world.kit(Law).set_level(world, player, 1)
    boxes = {}
    for card in ("kit", "wanted", "line", "minimap", "bindings", "top"):
        await page.locator(f".ow-{card}").wait_for()
        box = await page.locator(f".ow-{card}").bounding_box()
        left, top, right, bottom = (
            box["x"],
            box["y"],
            box["x"] + box["width"],
            box["y"] + box["height"],
        )
        assert 0 <= left < right <= PHONE["viewport"]["width"]
        for other, (x0, y0, x1, y1) in boxes.items():
            assert right <= x0 or x1 <= left or bottom <= y0 or y1 <= top, (card, other)
        boxes[card] = left, top, right, bottom
