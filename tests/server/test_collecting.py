import asyncio
import gc
import weakref

import pytest
from socket_arena import on_both_loops, serving, session_of, until

import overworld as ow
from overworld.server.collecting import OldGarbage, collecting_between_ticks


class Knot:
    def __init__(self):
        self.me = self


async def test_cycles_outlive_the_tick_that_made_them_and_are_collected_after_it():
    before = gc.get_threshold()
    async with serving() as server:
        with collecting_between_ticks(server._host):
            await asyncio.sleep(0)
            knots = [weakref.ref(Knot()) for _ in range(5000)]
            assert all(knot() is not None for knot in knots)
            await until(lambda: all(knot() is None for knot in knots))
    assert gc.get_threshold() == before


def test_a_full_collection_waits_for_growth_or_for_a_gap_that_it_fits_in():
    old = OldGarbage(0, 1000)
    old.note_collected(0, 1000, took_s=0.02)
    assert not old.is_due(1, 1100, spare_s=0.04)
    assert old.is_due(1, 1300, spare_s=0)
    assert old.is_due(21, 1000, spare_s=0.04)
    assert not old.is_due(21, 1000, spare_s=0.01)
    assert old.is_due(101, 1000, spare_s=0.01)


@pytest.mark.parametrize("ending", ["leaves", "is kicked", "vanishes", "resumes and leaves"])
@on_both_loops
async def test_a_player_who_has_gone_is_freed_without_a_collection(ending):
    reconnect = ow.Reconnect(give_up_s=0 if ending == "vanishes" else 30)
    async with serving(resume_s=0.1 if ending == "vanishes" else 30) as server:
        gc.disable()
        try:
            async with ow.connect(server.url, name="ann", reconnect=reconnect) as ann:
                [link] = server._host.listener.links
                held = [weakref.ref(each) for each in (link, link._core, link.receiver)]
                held.append(weakref.ref(link.receiver.stay))
                del link
                if ending == "is kicked":
                    session_of(server, "ann").kick("enough")
                elif ending != "leaves":
                    ann._uplink.link.abort()
                    counter = "resumes_expired" if ending == "vanishes" else "resumes"
                    await until(lambda: server.counters.get(counter))
            await until(lambda: not any(each() for each in held))
        finally:
            gc.enable()
