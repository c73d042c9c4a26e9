import math
from urllib.parse import quote

import pytest
import pytest_asyncio
from socket_arena import until
from viewer.browsing import PHONE, Proxy, frames, holds, launched, place_of, visiting
from viewer.viewed_games import WALL_X, Flag, Pad, Player, field, table
from web.programs import chromium

import overworld as ow
from benchmarks import viewer as benchmark

pytestmark = pytest.mark.asyncio(loop_scope="module")

DRAWN_ME = "viewer.client.drawn(viewer.client.me)"
LEAD_M = f"{DRAWN_ME}.y - viewer.client.serverPose(viewer.client.me).y"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with launched() as started:
        yield started


def drawn(entity):
    return f"viewer.client.drawn(viewer.client.world.get({entity.id}))"


async def test_two_pages_see_each_other_move_and_one_resumes_a_cut_link(browser):
    async with visiting(browser, field()) as site, Proxy(site.port) as proxy:
        ann_page = await site.open("/?name=ann", port=proxy.port)
        bob_page = await site.open("/?name=bob")
        ann, bob = sorted(site.world.all(Player), key=lambda player: player.badge.name)
        await place_of(ann_page, bob.id)
        for page, key, other, moved in (
            (ann_page, "w", bob_page, f"{drawn(ann)}.y > 51"),
            (bob_page, "ArrowRight", ann_page, f"{drawn(bob)}.x > 51"),
        ):
            await page.keyboard.down(key)
            await holds(other, moved)
            await page.keyboard.up(key)
        ann_y, bob_y = [(await place_of(bob_page, each.id))[1] for each in (ann, bob)]
        assert ann_y < bob_y  # W is up the screen

        proxy.upstream.clear()
        proxy.cut()
        await ann_page.get_by_role("heading", name="Reconnecting").wait_for()
        proxy.upstream.set()
        await ann_page.locator(".ow-notice").wait_for(state="hidden")
        assert await ann_page.evaluate("[viewer.client.resumes > 0, viewer.client.me.id]") == [
            True,
            ann.id,
        ]
        await ann_page.keyboard.down("a")
        await holds(bob_page, f"{drawn(ann)}.x < 49")


async def test_at_200_ms_input_shows_before_the_server_has_it(browser):
    async with visiting(browser, field()) as site, Proxy(site.port) as proxy:
        page = await site.open(port=proxy.port)
        (me,) = site.world.all(Player)
        await page.get_by_role("button", name="Network").click()
        await page.get_by_role("slider").fill("200")
        await holds(page, "viewer.client.roundTripS > 0.15")
        await page.keyboard.down("d")
        await page.get_by_text("learned").wait_for()
        await until(lambda: me.transform.x == WALL_X)
        await holds(page, f"Math.abs({DRAWN_ME}.x - {WALL_X}) < 0.01")  # not sunk into the wall

        proxy.upstream.clear()
        await page.keyboard.down("w")
        await holds(page, f"{DRAWN_ME}.y > 50.3")
        assert me.transform.y == 50
        proxy.upstream.set()
        await until(lambda: me.transform.y > 50.3)


async def test_a_click_shows_nodes_and_a_name_in_markup_stays_text(browser):
    name = "<img src=x onerror=alert(1)>"
    async with visiting(browser, field()) as site:
        page = await site.open(f"/?name={quote(name)}")
        await page.mouse.click(*await place_of(page, site.world.all(Player)[0].id))
        await page.get_by_role("heading", name=name).wait_for()
        assert "coins\n42" in await page.locator("[aria-label=Entity]").inner_text()
        assert await page.locator("img").count() == 0


async def test_a_look_is_drawn_and_the_camera_pans_zooms_and_returns(browser):
    async with visiting(browser, field()) as site:
        page = await site.open()
        flag, me = site.world.all(Flag)[0], site.world.all(Player)[0]
        x, y = await place_of(page, flag.id)
        pixel = f"viewer.surface.canvas.getContext('2d').getImageData({x + 20}, {y + 20}, 1, 1)"
        assert await page.evaluate(f"[...{pixel}.data]") == [255, 136, 0, 255]

        await page.mouse.move(x, y)
        await page.mouse.down()
        await page.mouse.move(x + 60, y + 40, steps=2)
        await page.mouse.up()
        await frames(page)
        assert await place_of(page, flag.id) == pytest.approx([x + 60, y + 40], abs=1)
        scale = await page.evaluate("viewer.camera.pxPerM")
        await page.mouse.wheel(0, -200)
        await holds(page, f"viewer.camera.pxPerM > {scale}")
        await frames(page)
        assert await place_of(page, flag.id) == pytest.approx([x + 60, y + 40], abs=2)
        await page.get_by_role("button", name="Follow me").click()
        await holds(page, f"Math.abs(viewer.camera.x - {me.transform.x}) < 0.1")


async def test_every_field_of_the_input_has_a_control_that_is_shown(browser):
    async with visiting(browser, field(Pad)) as site:
        page = await site.open()
        flag, me = site.world.all(Flag)[0], site.world.all(Player)[0]
        shown = (await page.locator(".ow-bindings").inner_text()).split()
        assert " ".join(shown).endswith("facing Click Space fire Shift sprint E weapon bow")
        await page.mouse.move(*await place_of(page, flag.id))
        await page.mouse.down()
        await page.keyboard.down("Shift")
        await page.keyboard.press("e")
        await until(lambda: me.input.fire and me.input.sprint and me.input.weapon == "axe")
        assert (me.input.aim_x, me.input.aim_y) == pytest.approx((40, 60), abs=0.2)
        assert me.input.facing == pytest.approx(math.radians(135), abs=0.05)
        await page.mouse.up()
        await until(lambda: not me.input.fire)


async def test_a_phone_steers_and_fires_with_two_thumbs_and_pinches(browser):
    async with visiting(browser, field(Pad)) as site:
        page = await site.open(device=PHONE)
        (me,) = site.world.all(Player)
        screen = await page.context.new_cdp_session(page)

        async def touch(kind, *places):
            points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(places)]
            await screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

        async def middle(locator):
            box = await locator.bounding_box()
            return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

        (x, y), fire = (
            await middle(page.locator(".ow-stick")),
            await middle(page.get_by_text("fire")),
        )
        await touch("touchStart", (x, y), fire)
        await touch("touchMove", (x, y - 50), fire)
        await until(lambda: me.input.fire and me.transform.y > 50.5)
        await touch("touchEnd")
        await until(lambda: not me.input.fire and not me.input.y)

        scale = await page.evaluate("viewer.camera.pxPerM")
        await touch("touchStart", (150, 400), (250, 400))
        await touch("touchMove", (100, 400), (300, 400))
        await holds(page, f"viewer.camera.pxPerM > {1.5 * scale}")
        assert await page.evaluate("document.documentElement.scrollWidth") == 390


async def test_the_address_picks_a_world_and_a_refusal_gives_its_reason(browser):
    options = {"worlds": ["lobby", "cave"], "limits": ow.Limits(players=1)}
    async with visiting(browser, field(), **options) as site:

        async def refusal(path):
            refused = await site.open(path, status="closed")
            notice = await refused.get_by_role("status").inner_text()
            assert notice.startswith("Refused")
            return notice

        assert "Did you mean 'cave'?" in await refusal("/?world=caev")
        page = await site.open("/?world=cave&name=ann")
        assert site.server.worlds["cave"].all(Player)[0].badge.name == "ann"
        assert "The server is full" in await refusal("/")
        await site.server.stop()
        await page.get_by_text("The server is shutting down").wait_for()


async def test_a_game_with_no_places_shows_its_state_and_entities(browser):
    async with visiting(browser, table()) as site:
        page = await site.open()
        await page.get_by_role("button", name="<b>Ace</b>").click()
        await page.get_by_role("heading", name="<b>Ace</b>").wait_for()
        assert "round\n3" in await page.locator("[aria-label=World]").inner_text()
        assert await page.locator(".ow-minimap").is_hidden()


async def test_a_game_with_no_avatar_shows_the_whole_world(browser):
    game = ow.Game("watch", entities=[Flag], size_m=900)
    game.on_start(lambda world: world.spawn_many(Flag, at=[(1, 1), (899, 899)]))

    async with visiting(browser, game) as site:
        page = await site.open()
        await page.get_by_text("Nothing is in view").wait_for()
        (session,) = site.world.sessions
        session.viewpoint, session.view_m = (450, 450), 1000
        await holds(page, "viewer.scene.count === 2")
        await page.locator(".ow-notice").wait_for(state="hidden")


async def test_a_games_own_page_gives_the_step_and_draws_in_metres(browser, tmp_path):
    (tmp_path / "index.html").write_text("""<script type="module">
      import { startViewer } from "/overworld/viewer/viewer.js";
      window.viewer = startViewer({
        step(player, input, dtS) {
          player.transform.y += input.y * 4 * dtS;
        },
        onDraw(context, view) {
          context.fillStyle = "#0f0";
          context.fillRect(39, 59, 2, 2);
          view.text("flag", 40, 65);
        },
      });
    </script>""")
    async with visiting(browser, field(web=tmp_path)) as site:
        page = await site.open()
        x, y = await place_of(page, site.world.all(Flag)[0].id)
        pixel = f"viewer.surface.canvas.getContext('2d').getImageData({x}, {y}, 1, 1)"
        assert await page.evaluate(f"[...{pixel}.data]") == [0, 255, 0, 255]
        await page.evaluate("viewer.client.addedLatencyMs = 200")
        await page.keyboard.down("w")
        await holds(page, f"{LEAD_M} > 0.3")
        await page.get_by_role("button", name="Network").click()
        await page.get_by_text("the game's step").wait_for()


async def test_the_benchmark_has_all_its_entities_on_the_screen():
    frame = await benchmark.measure(chromium(), 1)
    assert frame.entities > benchmark.ENTITIES
    assert min(frame.decode_ms, frame.draw_ms, frame.raster_ms) > 0
