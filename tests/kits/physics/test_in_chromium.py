"""The stock viewer, on a game with characters."""

import pytest
from kits.physics.playground import Player, make_game
from socket_arena import until
from viewer.browsing import holds, launched, visiting

from overworld.kits.physics import Physics
from overworld.kits.props import Props


@pytest.mark.asyncio
async def test_the_viewer_predicts_a_character_exactly_except_while_it_is_down_or_seated():
    land = {"walls": [(26, 0, 27, 60)], "props": [("tree", 22, 20.25)]}
    game = make_game(Props(), height=lambda x, y: x / 4, **land)
    game.on_join(lambda world, session: world.spawn(Player, at=(20, 20), controller=session))
    async with launched() as browser, visiting(browser, game) as site:
        page = await site.open()
        me, is_exact = site.world.all(Player)[0], "viewer.client.step?.length === 3"
        await holds(page, is_exact)
        await page.keyboard.down("d")
        await until(lambda: me.transform.x > 25.69)
        await holds(page, "viewer.client.serverPose(viewer.client.me).x > 25.69")
        await page.keyboard.up("d")
        assert me.transform.y < 19.7  # round the tree
        assert await page.evaluate("viewer.client.corrections") == 0

        Physics.of(site.world).knock_down(me, "fall")
        await holds(page, "viewer.client.step === null")
        await holds(page, is_exact)
        me.body.mode = "off"
        await holds(page, "viewer.client.step === null")
