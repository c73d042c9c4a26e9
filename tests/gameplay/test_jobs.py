import asyncio
import sys

import pytest
from smallgames import small_game, steps

import overworld as ow


@pytest.fixture
def sim():
    return ow.Simulation(small_game())


def test_results_arrive_two_ticks_later_in_the_order_submitted(sim):
    arrived = []

    def note(world, job):
        arrived.append((world.tick, job.result()))

    async def fetch():
        await asyncio.sleep(0)
        return "fetched"

    sim.step()
    sim.world.submit(fetch, then=note)
    sim.world.submit(lambda: "read", then=note)
    steps(sim, 5)
    assert arrived == [(3, "fetched"), (3, "read")]


def test_a_job_can_be_polled(sim):
    job = sim.world.submit(lambda: 42)
    sim.step()
    assert not job.done
    with pytest.raises(RuntimeError, match="not done"):
        job.result()
    sim.step()
    assert job.done
    assert job.result() == 42


def test_the_callback_of_a_job_that_failed_can_catch_the_error(sim):
    caught = []

    def recover(world, job):
        try:
            job.result()
        except ZeroDivisionError:
            caught.append(job)

    job = sim.world.submit(lambda: 1 / 0, then=recover)
    steps(sim, 2)
    assert caught == [job]


def test_a_failure_that_no_callback_waits_for_is_reported(sim):
    sim.world.submit(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        steps(sim, 2)


@pytest.mark.parametrize("then", [None, lambda world, job: job.result()])
def test_a_job_that_exits_does_not_end_the_server(sim, then):
    sim.world.submit(sys.exit, then=then)
    with pytest.raises(RuntimeError, match="SystemExit"):
        steps(sim, 2)


def test_submit_refuses_what_it_could_not_call(sim):
    async def waits(world, job): ...

    with pytest.raises(TypeError, match="function of no arguments"):
        sim.world.submit(42)
    for then in (42, waits):
        with pytest.raises(TypeError, match="then takes"):
            sim.world.submit(list, then=then)
