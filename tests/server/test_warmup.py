"""No kernel is left to compile during a tick. This needs a process in which none has run."""

import subprocess
import sys
from pathlib import Path

SCRIPT = """
import asyncio, gc
from numba.core.dispatcher import Dispatcher
import overworld as ow
from netcore.handshake import Hello
from socket_arena import Rock, serving, until

def compiled():
    kernels = [found for found in gc.get_objects() if isinstance(found, Dispatcher)]
    return {(k.__name__, str(signature)) for k in kernels for signature in k.signatures}

async def main():
    async with serving() as server:
        before, world = compiled(), server.world
        assert before
        rocks = world.spawn_many(Rock, at=world.rng.uniform(400, 600, (3000, 2)))
        async with ow.Client(server.url, Hello("hog", audit=True), None, 200) as client:
            client.on_change(lambda entity, nodes: None)
            client.set_input(x=1)
            await client.command("Drop", {"kg": 1})
            rocks.transform.x += 3
            for scene in (world, client.world):
                scene.nearest("Rock", to=(500, 500))
                scene.within(scene.all("Rock")[::2], of=(500, 500), radius_m=9)
                list(scene.pairs("Walker", scene.all("Rock")[::2], within_m=5))
            world.despawn(world.all(Rock)[::2])
            await until(lambda: client._counters["audits"])
        await until(lambda: not world.sessions)
        assert compiled() == before, compiled() - before

asyncio.run(main())
"""


def test_every_kernel_is_compiled_before_the_port_opens():
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=Path(__file__).parents[1], capture_output=True
    )
    assert result.returncode == 0, result.stderr.decode()
