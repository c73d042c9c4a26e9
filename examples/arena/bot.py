"""A bot that circles the nearest fighter, and aims at where that fighter is drawn."""

import math
import random

import numpy as np

import overworld as ow

KEEP_AWAY_M = 9.0
FIRE_WITHIN_M = 16.0
WOBBLE_RAD = 0.12  # with 0, it misses only when it is moving itself or a pillar is in the way


async def bot(client: ow.Client) -> None:
    luck = random.Random(client.session_id)
    side = 1
    async for _ in client.ticks():
        if (me := client.me) is None:
            continue
        fighters = client.world.all("Fighter")
        rivals = fighters[(fighters.ids != me.id) & (fighters.vitals.health > 0)]
        if not len(rivals):
            client.set_input(x=0, y=0, fire=False)
            continue

        # The server rewinds to what `drawn` gave, so there is no need to lead a target.
        drawn = client.drawn(rivals)
        dx, dy = drawn.x - me.transform.x, drawn.y - me.transform.y
        nearest = np.hypot(dx, dy).argmin()
        bearing, apart_m = (
            math.atan2(dy[nearest], dx[nearest]),
            math.hypot(dx[nearest], dy[nearest]),
        )

        if luck.random() < 0.03:
            side = -side
        course = bearing + side * (0.5 if apart_m > KEEP_AWAY_M else 1.8)
        client.set_input(
            x=0.7 * math.cos(course),
            y=0.7 * math.sin(course),
            aim=bearing + luck.gauss(0, WOBBLE_RAD),
            fire=apart_m < FIRE_WITHIN_M,
        )
