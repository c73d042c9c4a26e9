"""Moving a player from one world to another."""

import random

import pytest
from parlour import Earn, Go, Guest, Peek, parlour
from socket_arena import serving, until

import overworld as ow


def test_a_move_keeps_the_link_the_data_and_the_input_and_changes_the_mirror():
    sim = ow.Simulation(parlour())
    ann, bob, arrivals = sim.join("ann"), sim.join("bob"), []
    ann.on_move(lambda room: arrivals.append((room.name, ann.me.purse.coins)))
    ann.set_input(x=0.5)
    ann.command(Earn())
    before, reply = ann.session, ann.command(Go())
    sim.run(0.2)
    assert arrivals == [(reply.result(), 1)]
    assert (before.active, ann.session.input.x, ann.resumes) == (False, 0.5, 0)
    assert [len(client.world.all(Guest)) for client in (ann, bob)] == [1, 1]
    assert not [name for name in sim.counters if name.startswith("closed")]
    sim.assert_converged()


def test_a_client_that_is_moved_is_never_without_its_avatar():
    sim = ow.Simulation(parlour())
    ann = sim.join()
    for _ in range(3):
        ann.command(Go())
        for _ in range(3):
            sim.step()
            assert ann.me.alive
    assert sim.counters["moves"] == 3


async def test_rooms_that_a_lobby_opens_for_a_command_count_against_its_sender():
    async with serving(parlour(), rooms_per_address=1) as server, ow.connect(server.url) as ann:
        name = await ann.command(Go())
        await until(lambda: ann.room.name == name)
        with pytest.raises(ow.CommandError) as raised:
            await ann.command(Go())
        assert (raised.value.code, len(server.worlds)) == ("too_many_rooms", 2)


def test_a_refused_move_leaves_the_player_where_they_were():
    game = parlour(seats=1)

    @game.on_admit
    def bar(world, request):
        if request.moved_from == "default" and not request.data.get("coins"):
            raise ow.JoinRefused("earn first", code="poor")

    sim = ow.Simulation(game)
    room = sim.world.open_room()
    poor, first, second = clients = [sim.join() for _ in range(3)]
    early = poor.command(Go(to=room.name))
    for client in first, second:
        client.command(Earn())
    replies = [client.command(Go(to=room.name)) for client in (first, second)]
    sim.run(0.2)
    codes = [reply._error and reply._error.code for reply in (early, *replies)]
    assert codes == ["poor", None, "room_full"]
    assert [client.room.name for client in clients] == ["default", room.name, "default"]
    with pytest.raises(ow.JoinRefused, match="no world 'nowhere'"):
        poor.session.move_to("nowhere")


def test_a_room_can_send_everyone_back_and_close_in_one_tick_even_the_suspended():
    sim = ow.Simulation(parlour())
    ann, bob = sim.join(match={}), sim.join(match={})
    bob.link.cut()
    sim.run(6)
    table = sim.worlds[ann.room.name]
    for session in table.sessions:
        session.move_to("default")
    table.close()
    sim.step()
    assert [session.suspended for session in sim.world.sessions] == [False, True]
    bob.link.restore()
    sim.run(6)
    assert [client.world.name for client in (ann, bob)] == list(sim.worlds) * 2
    sim.assert_converged()


def test_a_move_waits_for_a_loading_world_and_is_off_if_that_closes():
    game = parlour()
    sim = ow.Simulation(game)
    game.on_start(lambda world: setattr(world, "stage", ow.Stage.LOADING))
    ann, bob = sim.join(), sim.join()
    replies = [client.command(Go()) for client in (ann, bob)]
    sim.run(0.5)
    assert len(sim.world.sessions) == 2
    loads, fails = (sim.worlds[reply.result()] for reply in replies)
    loads.stage = ow.Stage.RUNNING
    fails.close()
    sim.run(0.5)
    assert (ann.room.name, bob.room.name) == (loads.name, "default")


def test_a_spectator_can_be_moved_to_a_seat_in_the_same_world():
    sim = ow.Simulation(parlour())
    eve = sim.join(spectate=True)
    eve.command(Go(to="default"))
    sim.run(0.2)
    assert (eve.is_spectator, eve.me.alive, sim.world.spectators) == (False, True, [])


@pytest.mark.parametrize("seed", range(6))
def test_through_moves_and_lost_links_a_command_runs_if_and_only_if_its_reply_says_so(seed):
    sim, dice = ow.Simulation(parlour(empty_s=1000), seed=seed), random.Random(seed)
    places = ["default", sim.world.open_room().name]
    link = ow.Link(latency_ms=60, jitter_ms=40)
    ann = sim.join(link=link, reconnect=ow.Reconnect(silence_s=0.5, attempt_s=1, backoff_s=0.2))
    sim.run(1)
    replies = []
    for _ in range(400):
        replies.append(ann.command(Earn()))
        if dice.random() < 0.1:
            ann.command(Go(to=dice.choice(places)))
        if dice.random() < 0.03:
            for world in sim.worlds.values():
                for session in world.sessions:
                    session.move_to(dice.choice(places))
        if dice.random() < (0.1 if link.is_cut else 0.03):
            link.restore() if link.is_cut else link.cut()
        sim.step()
    link.restore()
    sim.run(8)
    assert all(reply.done for reply in replies)
    assert {reply._error.code for reply in replies if reply._error} == {"moved"}
    earned = [reply.result() for reply in replies if not reply._error]
    assert earned == list(range(1, ann.me.purse.coins + 1))
    assert sim.counters["moves"] > 5
    assert sim.counters["resumes"]
    sim.assert_converged()


async def test_a_move_between_sleeping_worlds_over_sockets():
    async with serving(parlour()) as server, ow.connect(server.url) as ann:
        table = server.open_world("table")
        await until(lambda: len(server._host.sleeping) == 2)
        ann.set_input(x=1)
        server.world.sessions[0].move_to("table")
        await until(lambda: ann.room.name == "table" and table.sessions[0].input.x == 1)
        assert (await ann.command(Peek()))[1] == 1
        assert await ann.command(Go(to="default")) == "default"
        await until(lambda: ann.room.name == "default" and ann.me)


def lobby_game():
    game = ow.Game("lobby", rooms=ow.Rooms(seats=2, clients_create=True))
    game.on_start(lambda world: world.name == "default" and setattr(world, "seats", None))
    return game


def test_a_lobby_counts_those_on_their_way_to_a_room():
    game = lobby_game()

    @game.on_join
    def send_on(world, session):
        if world.name == "default":
            free = [r for r in world.list_rooms() if r.seats and r.players < r.seats]
            session.move_to(free[0] if free else world.open_room())

    sim = ow.Simulation(game)
    clients = [sim.join() for _ in range(5)]
    sim.run(seconds=0.5)
    assert [client.room.players for client in clients] == [2, 2, 2, 2, 1]


def test_a_refusal_in_on_join_reaches_the_client_and_names_no_unlisted_room():
    game = lobby_game()
    game.on_join(lambda world, session: session.move_to("typo"))
    sim = ow.Simulation(game)
    code = sim.world.open_room(listed=False).code
    with pytest.raises(ow.Disconnected, match="no world 'typo'") as refusal:
        sim.join()
    assert code.lower() not in refusal.value.reason.lower()


def test_a_room_that_reopens_under_its_name_deals_other_cards():
    sim, deals = ow.Simulation(lobby_game()), set()
    for _ in range(3):
        sim.world.open_room(name="table")
        table = sim.worlds["table"]
        deals.add(table.rng.random())
        table.close()
        sim.run(seconds=0.2)
    assert len(deals) == 3


def test_matching_leaves_the_default_world_alone_where_clients_create_rooms():
    sim = ow.Simulation(lobby_game())
    assert sim.join(match={}).room.name != "default"
