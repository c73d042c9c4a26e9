"""A small game on a real server, for the tests that use sockets."""

import asyncio
import contextlib
import functools
import inspect
import math
import time

import pytest

import overworld as ow
from client_sdk.mirror import compile_mirror

PATIENCE_S = 30
TICK_HZ = 50
NOISE_BYTES = 4000


class Noise(ow.Node, audience=ow.Audience.CONTROLLER):
    tick = ow.Int(0, 10**9)
    data = ow.Data(max_bytes=2 * NOISE_BYTES)


class Walker(ow.Entity):
    transform = ow.Transform()
    noise = Noise()


class Weight(ow.Node):
    kg = ow.Int(0, 100)


class Secret(ow.Node, audience=ow.Audience.SERVER):
    code = ow.Int(0, 100)


class Rock(ow.Entity):
    transform = ow.Transform()
    weight = Weight()
    secret = Secret()


class Move(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)


class Double(ow.Command):
    value = ow.Float(0, 100, step=1)


class Drop(ow.Command):
    kg = ow.Int(0, 100)


class Landed(ow.Event):
    rock = ow.Ref()
    kg = ow.Int(0, 100)


def make_game(tick_hz=TICK_HZ):
    """A player named "hog" is sent NOISE_BYTES of new state in every tick."""
    game = ow.Game(
        "arena", entities=[Walker, Rock], events=[Landed], input=Move, view_m=100, tick_hz=tick_hz
    )

    @game.on_join
    def enter(world, session):
        world.spawn(Walker, at=(500, 500), controller=session)
        if session.name == "hog":
            session.budget_bytes_per_s = 1.1 * NOISE_BYTES * tick_hz

    @game.on_command(Double)
    def double(world, session, command):
        if command.value == 13:
            raise ow.CommandError("that is unlucky", code="unlucky")
        return 2 * command.value if command.value else 1 / command.value

    @game.on_command(Drop)
    def drop(world, session, command):
        rock = world.spawn(Rock, at=(510, 500), weight={"kg": command.kg})
        world.emit(Landed(rock=rock, kg=command.kg))
        return rock

    @game.system(ow.Phase.PRE_PHYSICS, predicted=True)
    def walk(world, dt_s):
        walkers = world.owned(Walker)
        walkers.transform.x += walkers.input.x * 5 * dt_s
        walkers.transform.y += walkers.input.y * 5 * dt_s

    @game.system(ow.Phase.LATE)
    def make_noise(world, dt_s):
        for session in world.sessions:
            if session.name == "hog":
                session.avatar.noise.tick = world.tick
                session.avatar.noise.data = world.rng.bytes(NOISE_BYTES)

    return game


def on_both_loops(test):
    """Run an async test on plain asyncio and on uvloop."""

    @functools.wraps(test)
    def run(loop_name, **arguments):
        pytest.importorskip(loop_name).run(test(**arguments))

    signature = inspect.signature(test)
    loop_name = inspect.Parameter("loop_name", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    run.__signature__ = signature.replace(parameters=[loop_name, *signature.parameters.values()])
    return pytest.mark.parametrize("loop_name", ["asyncio", "uvloop"])(run)


async def until(condition):
    """Wait for `condition()` to be true, and return what it gave."""
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline_s, f"still false after {PATIENCE_S} s"
        await asyncio.sleep(0.005)
    return result


async def ticks_pass(world, count):
    last = world.tick + count
    await until(lambda: world.tick >= last)


def session_of(server, name):
    return next((s for s in server.world.sessions if s.name == name), None)


def closes(server):
    """The server's counters of closed links, without their prefix."""
    counters = server.counters.items()
    return {key.removeprefix("closed_"): n for key, n in counters if key.startswith("closed_")}


@contextlib.asynccontextmanager
async def serving(game=None, *, worlds=("default",), **limits):
    """A running server. An error in its tick or in a callback of the loop fails the test."""
    compile_mirror()  # now, or it would stall the loop that the server shares with its clients
    loop_errors = []
    asyncio.get_running_loop().set_exception_handler(lambda _, error: loop_errors.append(error))
    game = game or make_game()
    async with ow.serve(game, port=0, worlds=worlds, limits=ow.Limits(**limits)) as server:
        yield server
    assert not loop_errors
    assert "server_errors" not in server.counters


@contextlib.asynccontextmanager
async def serving_an_honest_player(game=None, **limits):
    """A server with one player, who must still be able to play when the test is done."""
    async with serving(game, **limits) as server, ow.connect(server.url, name="honest") as honest:
        yield server
        start_y = honest.me.transform.y
        honest.set_input(y=1)
        assert await honest.command("Double", {"value": 21}) == 42
        await until(lambda: honest.me.transform.y > start_y)
        assert math.isclose(honest.me.transform.x, 500, abs_tol=0.1)
        assert honest.connected
        assert "game_errors" not in server.counters
