"""Rooms, moves, sleep, lockstep and item reports, in Node against a real server."""

import asyncio
import subprocess

from parlour import parlour
from web import programs
from web.replaying import SCRIPTS

import overworld as ow


async def play(act, server):
    """What an act of rooms.mjs prints. It must end by itself, with no complaint."""
    flags = ("--experimental-websocket", "--no-warnings")
    command = (programs.node(), *flags, SCRIPTS / "rooms.mjs", act, server.url)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    node = await asyncio.create_subprocess_exec(*command, **pipes)
    try:
        out, errors = await asyncio.wait_for(node.communicate(), 90)
    finally:
        if node.returncode is None:
            node.kill()
            await node.wait()
    assert (errors.decode(), node.returncode) == ("", 0)
    return out.decode()


async def test_clients_list_create_match_and_watch_and_each_refusal_has_its_code():
    async with ow.serve(parlour(), port=0) as server:
        await play("pick", server)


async def test_a_list_of_several_pages_is_whole():
    async with ow.serve(parlour(), port=0, worlds=[f"w{n}" for n in range(205)]) as server:
        assert await play("pages", server) == "205\n"


async def test_a_client_follows_a_move_even_if_it_loses_its_link_meanwhile():
    async with ow.serve(parlour(), port=0) as server:
        await play("move", server)


async def test_a_client_of_a_sleeping_world_only_pings_and_its_input_wakes_the_world():
    async with ow.serve(parlour(), port=0) as server:
        await play("sleep", server)


async def test_in_lockstep_each_act_is_one_tick():
    async with ow.serve(parlour(), port=0, pace="lockstep") as server:
        await play("lockstep", server)


class Thing(ow.Item):
    size = ow.Int(0, 3)
    maker = ow.Ref()


class Bag(ow.Node, audience=ow.Audience.CONTROLLER):
    things = ow.List(Thing, max_items=500)
    slots = ow.Map(ow.Int(0, 3), max_items=4)


class Holder(ow.Entity):
    bag = Bag()


class Board(ow.Node):
    marks = ow.List(ow.Int(0, 9), max_items=3, default=[1, 2, 3])


class Stir(ow.Command):
    pass


async def test_item_reports_reproduce_containers_through_edits_grants_a_resume_and_a_leave():
    game = ow.Game("bags", entities=[Holder], state=Board, tick_hz=120)
    game.on_join(lambda world, session: world.spawn(Holder, controller=session))

    @game.on_command(Stir)
    def stir(world, session, command):
        def below(limit):
            return int(world.rng.integers(limit))

        bag, at = session.avatar.bag, below(len(session.avatar.bag.things) + 1)
        makers = [each.avatar for each in world.sessions]
        things = [Thing(size=below(4), maker=makers[below(2)]) for _ in range(below(4))]
        bag.things[at : at + below(3)] = things
        bag.slots = {"abcd"[below(4)]: below(4) for _ in range(3)}
        world.state.marks[below(3)] = below(10)
        (bag.show_to if below(4) else bag.hide_from)(world.sessions[1])

    async with ow.serve(game, port=0, seed=1) as server:
        await play("items", server)
