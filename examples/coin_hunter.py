"""A bot behaviour: overworld loadtest coins.py --bot coin_hunter.py"""

import math

import overworld as ow


async def bot(client: ow.Client) -> None:
    await client.command("Rename", {"name": f"Hunter {client.session_id}"})
    async for _ in client.ticks():
        me = client.me
        if coin := client.world.nearest("Coin", to=me):
            heading = math.atan2(
                coin.transform.y - me.transform.y, coin.transform.x - me.transform.x
            )
            client.set_input(x=math.cos(heading), y=math.sin(heading))
