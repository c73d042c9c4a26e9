"""Where a real server runs submitted jobs."""

import asyncio
import functools
import os
import threading
import time

import pytest
from socket_arena import make_game, on_both_loops, serving, ticks_pass, until


async def result_of(job):
    await until(lambda: job.done)
    return job.result()


@on_both_loops
async def test_a_blocking_job_runs_in_a_thread_while_the_world_ticks():
    gate, delivered = threading.Event(), []
    async with serving() as server:
        job = server.world.submit(
            lambda: gate.wait(30) and threading.get_ident(),
            then=lambda world, job: delivered.append(threading.get_ident()),
        )
        await ticks_pass(server.world, 3)
        assert not job.done
        gate.set()
        assert await result_of(job) not in (False, threading.get_ident())
        assert delivered == [threading.get_ident()]


@on_both_loops
async def test_an_async_job_runs_on_the_servers_loop():
    async def work():
        return asyncio.get_running_loop()

    async with serving() as server:
        assert await result_of(server.world.submit(work)) is asyncio.get_running_loop()


@on_both_loops
async def test_a_job_runs_in_a_subprocess_even_after_another_killed_its_own():
    async with serving() as server:
        submit = functools.partial(server.world.submit, in_subprocess=True)
        with pytest.raises(RuntimeError, match="terminated abruptly"):
            await result_of(submit(functools.partial(os._exit, 1)))
        assert await result_of(submit(os.getpid)) != os.getpid()


async def test_draining_waits_for_a_job_that_a_stop_hook_submits():
    game, saved = make_game(), []
    game.on_stop(lambda world: world.submit(lambda: saved.append(time.sleep(0.1))))
    async with serving(game, close_s=30):
        pass
    assert saved


async def test_draining_cancels_an_async_job_that_outlasts_it():
    tasks = []

    async def work():
        tasks.append(asyncio.current_task())
        await asyncio.Event().wait()

    async with serving(close_s=0.1) as server:
        server.world.submit(work)
        await until(lambda: tasks)
    await until(tasks[0].cancelled)
