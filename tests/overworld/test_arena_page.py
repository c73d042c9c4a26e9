"""The arena example's own page, in Chromium."""

from arena.game import game
from socket_arena import until
from viewer.browsing import holds, launched, visiting

import overworld as ow

NAME = "<img src=x>"


async def test_the_page_predicts_as_the_server_does_and_its_shots_score():
    async with launched() as browser, visiting(browser, game) as site:
        page = await site.open("/?name=ann")
        await page.evaluate("import('/main.js').then((main) => { window.client = main.client })")
        ann = site.world.sessions[0].avatar
        ann.transform.x, ann.transform.y = 16, 20.5
        await holds(page, "client.me.transform.x === 16 && client.me.transform.y === 20.5")
        await page.evaluate("client.addedLatencyMs = 200")
        corrections = await page.evaluate("client.corrections")

        await page.keyboard.down("KeyD")
        await page.keyboard.down("Space")
        await holds(page, "client.me.transform.x > 24")
        await page.keyboard.up("KeyD")
        await page.keyboard.up("Space")
        await until(lambda: ann.transform.x > 24 and not ann.input.x and not ann.input.fire)
        assert ann.transform.y > 22  # round the pillar in the middle
        assert await page.evaluate("client.corrections") == corrections

        async with ow.connect(site.server.url, name=NAME):
            bob = site.world.sessions[1].avatar
            ann.transform.x, ann.transform.y, bob.transform.x, bob.transform.y = 2, 2, 8, 2
            await holds(page, f"client.drawn(client.world.get({bob.id}) ?? client.me).x === 8")
            await page.evaluate("client.setInput({aim: 0, fire: true})")
            await page.get_by_text("ann · 1").wait_for()
            assert await page.locator("#scores li").last.text_content() == f"{NAME} · 0"
