import asyncio
import contextlib

import psutil
from commandline import COMMAND, EXAMPLES, environment
from dogs import Dig, Dog, game

import overworld as ow


async def test_killing_a_worker_that_holds_200_entities_loses_none_and_their_tasks_go_on():
    async def until(is_true):
        while not is_true():  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    def holes():
        return [dog.tasks.find(Dig).holes for dog in dogs]

    async with ow.serve(game, port=0) as server, asyncio.timeout(200):
        world = server.world
        dogs = list(world.spawn_many(Dog, at=world.rng.uniform(495, 505, (200, 2))))
        for dog in dogs:
            dog.tasks.start(Dig())
        arguments = ("--count", "1", "--seconds", "200", "--takes-authority")
        command = await asyncio.create_subprocess_exec(
            *(*COMMAND, "bots", server.url, "--game", EXAMPLES / "dogs.py", *arguments),
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.DEVNULL,
            env=environment(),
        )
        try:
            await until(lambda: not any(dog.is_authority for dog in dogs))
            lent_at = holes()
            await until(lambda: min(holes()) > max(lent_at) + 1 and not len(world.owned(Dog)))
        finally:
            parent = psutil.Process(command.pid)
            for process in [*parent.children(), parent]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            await command.wait()

        killed_at = holes()
        await until(lambda: len(world.owned(Dog)) == 200)
        assert all(now >= before for now, before in zip(holes(), killed_at, strict=True))
        await until(lambda: min(holes()) > max(killed_at) + 1)
        assert "writes_refused" not in server.counters
