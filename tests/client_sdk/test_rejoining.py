import asyncio

import pytest
from runners import START, circling, runner_game
from socket_arena import until

import overworld as ow


async def test_a_client_joins_a_restarted_server_afresh_and_keeps_its_input():
    async with ow.serve(circling(runner_game()), port=0) as first, ow.connect(first.url) as ann:
        left, entered = [], []
        ann.on_leave(lambda entity: left.append(entity.type_name))
        ann.on_enter(lambda entity: entered.append(entity.type_name))
        ann.set_input(x=1)
        await until(lambda: ann.tick > 20)
        await first.stop(restarting=True)
        await asyncio.sleep(0.5)
        assert (ann.connected, ann.close_reason) == (False, None)
        port = int(first.url.rpartition(":")[2])
        async with ow.serve(runner_game(), port=port) as second:
            await until(lambda: len(entered) == 3 and ann.me.transform.x > START[0])
            assert sorted(left) == ["Runner", "Target"]
            assert (ann.resumes, len(ann.world.all("Target"))) == (0, 0)
            assert ann.tick <= second.world.tick


async def test_a_client_gives_up_on_a_server_that_does_not_come_back():
    async with (
        ow.serve(runner_game(), port=0) as server,
        ow.connect(server.url, reconnect=ow.Reconnect(give_up_s=0.5)) as ann,
    ):
        await server.stop(restarting=True)
        with pytest.raises(ow.Disconnected, match="restarting, and it did not come back"):
            await anext(ann.events())
