"""The example bot, as written, against the example game."""

import asyncio
import re
import sys
from pathlib import Path

import coins
from socket_arena import closes, until

import overworld as ow

BOT = Path(coins.__file__).with_name("coins_bot.py")


async def test_the_coins_bot_collects_five_coins():
    async with ow.serve(coins.game, port=0, seed=1) as server:
        server.world.spawn_many(coins.Coin, at=[(251 + n, 250) for n in range(5)])  # a short walk
        pipe = asyncio.subprocess.PIPE
        bot = await asyncio.create_subprocess_exec(
            sys.executable, BOT, server.url, stdout=pipe, stderr=pipe
        )
        try:
            out, errors = await asyncio.wait_for(bot.communicate(), 240)
        finally:
            if bot.returncode is None:
                bot.kill()
        assert (bot.returncode, errors.decode()) == (0, "")
        assert int(re.fullmatch(r"Magpie has (\d+) coins\s+", out.decode())[1]) >= 5
        assert await until(lambda: closes(server)) == {"by_client": 1}
