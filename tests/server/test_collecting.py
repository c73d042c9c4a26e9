import asyncio
import gc
import weakref

from socket_arena import serving, until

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
