"""The conversation card, with keys and with fingers."""

from kits.talk.hamlet import hamlet, mock_endpoint
from viewer.browsing import PHONE, frames, holds, launched, visiting

import overworld as ow
from overworld.kits.talk import Talk

MARKUP = "The tavern is <img src=x onerror=alert`1`> the tavern."
LOADED = (
    "performance.getEntriesByType('resource').some(({ name }) => name.endsWith('talk/talk.js'))"
)


def lines(page, count):
    said = "[...document.querySelectorAll('.ow-talk-log > :not(.ow-thinking)')]"
    return holds(page, f"{said}.length >= {count} && {said}.map((line) => line.textContent)")


async def test_a_player_talks_by_keys_and_by_fingers_and_other_games_load_none_of_it():
    async with launched() as browser:
        with mock_endpoint(MARKUP) as mock:
            async with visiting(browser, hamlet(), tunables={"talk_url": mock.url}) as site:
                page = await site.open()
                (session,) = site.world.sessions
                await page.get_by_role("button", name="Talk to").wait_for()
                await page.keyboard.press("Enter")
                await lines(page, 1)
                await page.keyboard.down("w")
                await frames(page)
                tick = site.world.tick
                await holds(page, f"viewer.client.tick > {tick + 2}")
                assert session.input.y == 0
                await page.keyboard.up("w")
                await page.keyboard.insert_text("here is the <b>tavern</b>?")
                await page.keyboard.press("Enter")
                assert (await lines(page, 3))[1:] == ["where is the <b>tavern</b>?", MARKUP]
                assert await page.locator(".ow-talk :is(img, b)").count() == 0
                await page.keyboard.press("Escape")
                await page.keyboard.down("w")
                tick = site.world.tick
                await holds(page, f"viewer.client.tick > {tick + 4}")
                assert (Talk.partner(site.world, session), session.input.y) == (None, 1)
                assert await page.evaluate(LOADED)
                await page.close()

                phone = await site.open(device=PHONE)
                await phone.get_by_role("button", name="Talk to").tap()
                await phone.get_by_role("button", name="Who are you?").tap()
                assert (await lines(phone, 3))[1] == "Who are you?"
                await phone.get_by_role("button", name="Goodbye.").tap()
                assert (await lines(phone, 6))[-1] == "The conversation is over."

        async with visiting(browser, ow.Game("bare")) as site:
            assert not await (await site.open()).evaluate(LOADED)
