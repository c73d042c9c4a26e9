"""Worlds that stop ticking while they have nothing to do."""

import asyncio
import random
import threading

import pytest
import rawclient as raw
from parlour import Earn, Guest, Peek, Purse, Remind, parlour
from smallgames import CENTRE, Rock, hero_game
from socket_arena import closes, serving, until

import overworld as ow
from overworld.server.real_time import RealTime


class Sleeping(ow.Simulation):
    """A simulation that is paced as a real server is."""

    def __init__(self, game, **keywords):
        super().__init__(game, **keywords)
        self.ticks_run = 0
        self._host.epoch_s = self._now()
        self._steps = 1
        self._host.set_pace(RealTime)
        self._steps = 0
        # As in a plain simulation, what comes in a step is in time for that step's tick.
        self._host.now_s = lambda: self._now() - 1e-3 * self._is_stepping
        self._is_stepping = False

    def _tick(self, *, simulate):
        self._is_stepping = True
        super()._tick(simulate=simulate)

    def _run(self, world, steps):
        self._is_stepping = False
        if world.pace.due_at_s <= self._now() + 1e-9:
            self.ticks_run += world.pace.run(self._now())


class Cat(ow.Entity):
    transform = ow.Transform()
    purse = Purse()
    tasks = ow.Tasks()


def busy_parlour(log):
    game = parlour()
    game.declare(entities=[Cat])

    @game.on_start
    def let_the_cat_in(world):
        world.spawn(Cat, at=(20, 20)).tasks.start(ow.Wander(radius_m=1, speed_m_s=5, pause_s=4))

    @game.system(ow.Phase.LATE, every_s=3)
    def count(world, dt_s):
        cat = world.all(Cat)[0]
        cat.purse.coins += 1
        log.append((world.tick, cat.transform.x, [s.input.x for s in world.sessions]))
        world.submit(list, then=lambda world, job: log.append(("job", world.tick)))

    return game


@pytest.mark.parametrize("seed", range(3))
def test_a_world_that_sleeps_ends_as_one_that_ticks_and_its_client_sees_the_same(seed):
    def play(simulation_class):
        log, dice = [], random.Random(seed)
        sim = simulation_class(busy_parlour(log), seed=seed)
        ann, replies = sim.join(), []
        for _ in range(800):
            if (roll := dice.random()) < 0.02:
                command = dice.choice([Earn(), Peek(), Remind(after_s=5 * dice.random())])
                replies.append(ann.command(command))
            elif roll < 0.03:
                ann.set_input(x=dice.uniform(-1, 1))
            elif roll < 0.04:
                is_paused = sim.world.stage is ow.Stage.PAUSED
                sim.world.stage = ow.Stage.RUNNING if is_paused else ow.Stage.PAUSED
            sim.step()
            cat = ann.world.all(Cat)[0]
            log.append((sim.world.time_s, ann.me.purse.coins, cat.transform.x, cat.purse.coins))
        return sim, log, [reply.result() for reply in replies]

    (_, *ticked), (sim, *slept) = play(ow.Simulation), play(Sleeping)
    assert slept == ticked
    assert sim.ticks_run < 400


def test_nothing_but_pings_crosses_a_sleeping_worlds_link_and_a_dead_one_is_still_found():
    sim = Sleeping(parlour(), limits=ow.Limits(resume_s=20))
    ann = sim.join(link=ow.Link(latency_ms=200))
    sim.run(3)
    before = sim.ticks_run, ann._uplink._inputs_sent, ann._uplink.snapshots
    sim.run(60)
    assert (sim.ticks_run, ann._uplink._inputs_sent, ann._uplink.snapshots) == before
    assert (ann.connected, ann.resumes, sim.world.tick) == (True, 0, 63 * 20)
    ann.link.cut()
    sim.run(7)
    assert (ann.connected, ann.session.suspended) == (False, True)
    sim.run(21)
    assert sim.world.sessions == []
    assert sim.ticks_run < before[0] + 10


def test_a_client_that_gives_up_sooner_than_the_server_pings_asks_for_a_sign_of_life():
    sim = Sleeping(parlour())
    ann = sim.join(reconnect=ow.Reconnect(silence_s=1))
    sim.run(20)
    assert (ann.connected, ann.resumes) == (True, 0)


def test_a_world_stays_awake_until_a_scope_that_is_over_budget_has_all_been_sent():
    sim = Sleeping(parlour())
    ann = sim.join()
    ann.session.budget_bytes_per_s = 1000
    sim.run(1)
    sim.world.spawn_many(Guest, 200, at=(6, 6))
    sim.run(10)
    assert len(ann.world.all(Guest)) == 201
    assert sim._hosted.engine.is_asleep


def test_a_move_after_a_sleep_is_drawn_as_a_move_of_one_tick():
    sim = Sleeping(parlour())
    ann = sim.join()
    sim.step()
    ann.drawn(ann.me)
    sim.run(5)
    sim.world.wake()
    ann.session.avatar.transform.x += 1
    sim.step()
    assert ann.me.transform.x == 6
    assert ann.drawn(ann.me).x == pytest.approx(5, abs=0.1)
    sim.run(0.5)
    assert ann.drawn(ann.me).x == pytest.approx(6)


async def asleep(server):
    await until(lambda: server._host.sleeping)


async def test_a_job_a_timer_and_a_write_from_outside_each_reach_a_client():
    async with serving(parlour(tick_hz=50)) as server, ow.connect(server.url) as ann:
        world, release = server.world, threading.Event()
        purse = world.sessions[0].avatar.purse
        world.submit(release.wait, then=lambda *_: setattr(purse, "coins", 1))
        await asleep(server)
        release.set()
        await until(lambda: ann.me.purse.coins == 1)
        await asleep(server)
        purse.coins = 2  # with no `wake`, which only makes it quicker
        await until(lambda: ann.me.purse.coins == 2)
        set_at = await ann.command(Remind(after_s=0.5))
        await until(lambda: ann.me.purse.coins == set_at + 25)
        assert server.counters["ticks_slept"]


async def test_a_loop_over_ticks_and_a_step_go_on_while_the_world_sleeps():
    async with serving(parlour(tick_hz=50)) as server, ow.connect(server.url) as ann:
        await until(lambda: ann._uplink.is_quiet)
        async with asyncio.timeout(30):
            async for tick in ann.ticks():
                if tick > ann.tick + 5:
                    break
            for x in (0, 0.5, 0.5, -1):
                await ann.step(x=x)
                assert server.world.sessions[0].input.x == x


async def test_a_client_that_goes_on_sending_the_same_input_lets_the_world_sleep():
    async with serving(parlour()) as server, raw.player(server.url) as client:
        await client.send(raw.move(1, b"\2"))
        await until(lambda: server.world.sessions[0].input.x)
        await asleep(server)
        sent = server.world._engine.shadows.pulse
        for number in range(2, 100):
            await client.send(raw.move(number, b"\2"))
        await until(lambda: server.world._engine.seats.records["inputs_taken"][1] == 99)
        assert (server.world._engine.shadows.pulse, closes(server)) == (sent, {})


async def test_a_rewind_in_a_world_that_has_slept_shows_what_the_client_has():
    class Nudge(ow.Command):
        pass

    game = hero_game()

    @game.on_command(Nudge)
    def nudge(world, session, command):
        (rock,) = world.all(Rock)
        with world.rewind(session):
            seen = rock.transform.x
        rock.transform.x += 1
        return seen

    game.on_start(lambda world: world.spawn(Rock, at=CENTRE))
    async with ow.serve(game, port=0) as server, ow.connect(server.url) as ann:
        for nudges in range(5):
            await asleep(server)
            await asyncio.sleep(0.1)
            assert await ann.command("Nudge") == CENTRE[0] + nudges
