"""Joining a server that wants a token, in a real browser."""

from parlour import parlour
from viewer.browsing import launched, visiting

import overworld as ow


async def test_a_token_comes_from_the_fragment_or_is_asked_for_and_is_in_no_address():
    access = ow.Access(key="k" * 32)
    async with launched() as browser, visiting(browser, parlour(), access=access) as site:
        ann = await site.open(f"/#token={access.mint_token('ann')}", status=None)
        assert ann.url == f"http://127.0.0.1:{site.port}/"
        await ann.get_by_role("button", name="Quick match").click()
        link = ann.get_by_label("Link to this room")
        await link.wait_for()

        bob = await site.open("/" + (await link.input_value()).split("/")[-1], status="closed")
        for token in ("wrong", access.mint_token("bob")):
            await bob.get_by_label("Token").fill(token)
            async with bob.expect_navigation():
                await bob.keyboard.press("Enter")
        await bob.get_by_text("2 of 2").wait_for()
        assert token not in bob.url
        sessions = [each for world in site.server.worlds.values() for each in world.sessions]
        assert [session.account for session in sessions] == ["ann", "bob"]


async def test_a_refused_token_is_forgotten():
    async with launched() as browser, visiting(browser, parlour()) as site:
        page = await site.open("/#token=stale", status="closed")
        await page.get_by_role("button", name="Try again").click()
        await page.get_by_role("button", name="Quick match").wait_for()
