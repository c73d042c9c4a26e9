"""Creating, finding, joining and closing rooms."""

import asyncio
import gc
import weakref

import pytest
import rawclient as raw
from parlour import Earn, Guest, Peek, Table, parlour
from socket_arena import serving, until

import overworld as ow
from overworld.server.quotas import Quotas


def refusal(sim, **keywords):
    with pytest.raises(ow.Disconnected) as raised:
        sim.join(**keywords)
    return raised.value.code, raised.value.reason


def test_a_created_room_has_its_options_and_is_joined_by_its_code_however_that_is_typed():
    sim = ow.Simulation(parlour())
    ann = sim.join("ann", create={"stakes": "5"}, label="Ann's table")
    code = ann.room.code
    bob = sim.join("bob", code=f" {code[:3].lower()} {code[3:]}\n")
    sim.step()
    world = sim.worlds[ann.room.name]
    assert (world.options, world.label, world.code) == (Table(stakes=5), "Ann's table", code)
    assert ann.room == bob.room == sim.list_rooms()[0]
    assert (ann.room.players, ann.room.options) == (2, {"stakes": 5, "mode": "casual"})
    assert len(bob.world.all(Guest)) == 2
    sim.assert_converged()


async def test_codes_repeat_in_a_simulation_and_do_not_follow_from_a_servers_seed():
    assert len({ow.Simulation(parlour(), seed=3).world.code for _ in range(2)}) == 1
    async with ow.serve(parlour(), port=0, seed=3) as a, ow.serve(parlour(), port=0, seed=3) as b:
        assert a.world.code != b.world.code


@pytest.mark.parametrize(
    ("keywords", "code", "said"),
    [
        ({"world": "tabel"}, 4004, "'tabel'"),
        ({"code": "QQQ QQQ"}, 4004, "'QQQ QQQ'"),
        ({"create": {"steaks": 5}}, 4016, "'steaks'. Did you mean 'stakes'?"),
        ({"create": {"stakes": 500}}, 4016, "stakes"),
        ({"match": {"mode": "rankd"}}, 4016, "rankd"),
        ({"match": {}, "spectate": True}, 4004, "no room that matches"),
    ],
)
def test_a_mistake_is_named_and_makes_no_room(keywords, code, said):
    sim = ow.Simulation(parlour())
    got, reason = refusal(sim, **keywords)
    assert (got, said in reason, list(sim.worlds)) == (code, True, ["default"])


def test_a_client_is_told_of_its_own_mistakes_before_it_dials():
    sim = ow.Simulation(parlour())
    with pytest.raises(TypeError, match="Did you mean 'spectate'"):
        sim.join(spectator=True)
    with pytest.raises(ValueError, match="in one way"):
        sim.join(code="ABC", create={})
    with pytest.raises(ValueError, match="empty"):
        sim.join(code=" ")
    with pytest.raises(ow.Disconnected, match="no option 'steaks'"):
        sim.list_rooms({"steaks": 1})
    with pytest.raises(ow.DeclarationError, match="seats"):
        ow.Rooms(seats=0)


def test_clients_create_and_spectate_only_if_the_game_says_so():
    sim = ow.Simulation(ow.Game("plain"))
    assert [refusal(sim, **how)[0] for how in ({"create": {}}, {"spectate": True})] == [4013] * 2
    assert sim.join(match={}).room.name == "default"


def test_matching_fills_a_fitting_room_and_passes_over_the_full_the_locked_and_the_unlisted():
    sim = ow.Simulation(parlour())
    hidden = sim.join(create={"stakes": 5}, listed=False).room
    locked = sim.join(create={"stakes": 5}).room
    sim.worlds[locked.name].locked = True
    other = sim.join(create={"stakes": 6}).room
    a, b, c = (sim.join(match={"stakes": 5}).room.name for _ in range(3))
    assert a == b
    assert len({hidden.name, locked.name, other.name, a, c}) == 5
    assert [room.name for room in sim.list_rooms({"stakes": 5})] == [locked.name, a, c]
    assert (refusal(sim, world=a)[0], refusal(sim, code=locked.code)[0]) == (4014, 4015)
    assert hidden.name not in refusal(sim, world=hidden.name[:-1])[1]
    assert sim.join(code=hidden.code).room.name == hidden.name


def test_one_who_matched_a_room_that_locks_before_they_are_in_gets_another():
    game = parlour(seats=4)
    game.on_join(lambda world, session: setattr(world, "locked", True))
    sim = ow.Simulation(game)
    ann, bob = (sim.join(match={}, link=ow.Link(latency_ms=50)) for _ in range(2))
    sim.run(1)
    assert ann.room.name != bob.room.name


async def test_those_who_race_for_the_last_seat_get_one_and_those_who_match_at_once_share():
    async with serving(parlour()) as server, ow.connect(server.url, create={}) as host:
        racers = [ow.connect(server.url, code=host.room.code) for _ in range(4)]
        matchers = [ow.connect(server.url, match={"stakes": 9}) for _ in range(2)]
        joins = (client.__aenter__() for client in racers + matchers)
        outcomes = await asyncio.gather(*joins, return_exceptions=True)
        assert [o.code for o in outcomes if isinstance(o, ow.Disconnected)] == [4014] * 3
        assert matchers[0].room.name == matchers[1].room.name
        assert [room.players for room in await ow.list_rooms(server.url)] == [2, 2]
        await asyncio.gather(*(client.close() for client in racers + matchers))


def test_a_suspended_player_keeps_their_seat_and_their_room_and_resumes_past_a_lock():
    sim = ow.Simulation(parlour(seats=1, empty_s=1))
    ann = sim.join(create={})
    ann.link.cut()
    sim.run(8)
    assert ann.session.suspended
    assert refusal(sim, code=ann.room.code)[0] == 4014
    sim.worlds[ann.room.name].locked = True
    ann.link.restore()
    sim.run(6)
    assert (ann.resumes, ann.room.locked) == (1, True)


def test_a_seat_that_is_given_up_can_be_taken_at_once_and_is_never_held_by_two():
    game, counts = parlour(seats=1), []
    game.on_join(lambda world, session: counts.append(len(world.sessions)))
    sim = ow.Simulation(game)
    ann = sim.join(create={})
    ann.close()
    bob = sim.join(code=ann.room.code)
    sim.run(0.2)
    assert (bob.connected, counts) == (True, [1, 1])


async def test_a_refused_join_gets_the_games_reason_and_nothing_of_the_world():
    game = parlour()

    @game.on_admit
    def bar(world, request):
        if request.name == "raw":
            raise ow.JoinRefused("not you")

    async with serving(game) as server, raw.websocket(server.url) as client:
        await client.send(raw.hello())
        with pytest.raises(raw.ConnectionClosed) as closed:
            await client.recv()
        assert (closed.value.rcvd.code, closed.value.rcvd.reason) == (4013, "not you")
        assert "joins" not in server.counters


def test_a_spectator_sees_the_whole_world_and_has_no_avatar_no_seat_and_few_commands():
    game, greeted = parlour(seats=1), []
    game.on_spectate(lambda world, session: greeted.append(session.name))
    game.on_leave(lambda world, session: greeted.append("left"))
    sim = ow.Simulation(game)
    ann = sim.join("ann", create={})
    eve = sim.join("eve", code=ann.room.code, spectate=True)
    earn, peek = eve.command(Earn()), eve.command(Peek())
    sim.step()
    world = sim.worlds[ann.room.name]
    assert (eve.is_spectator, eve.me, len(eve.world.all(Guest))) == (True, None, 1)
    assert (world.sessions, world.spectators) == ([ann.session], [eve.session])
    assert peek.result()
    with pytest.raises(ow.CommandError, match="spectator"):
        earn.result()
    assert refusal(sim, code=ann.room.code, spectate=True)[0] == 4014
    eve.close()
    sim.step()
    assert (greeted, ann.room.spectators) == (["eve"], 0)


def test_an_empty_room_closes_after_its_delay_and_is_forgotten():
    sim = ow.Simulation(parlour(empty_s=2))
    ann = sim.join(create={})
    name, engine = ann.room.name, weakref.ref(ann.session._engine)
    sim.run(3)
    ann.close()
    sim.run(1.5)
    assert name in sim.worlds
    sim.run(1)
    assert list(sim.worlds) == ["default"]
    del ann
    gc.collect()
    assert engine() is None


async def test_a_room_that_fails_or_closes_touches_no_other_and_the_server_goes_on(caplog):
    game = parlour()
    game.on_start(lambda world: 1 / (world.options.stakes - 13))
    async with serving(game) as server, ow.connect(server.url, create={}) as ann:
        with pytest.raises(ow.Disconnected, match="failed to start"):
            await ow.connect(server.url, create={"stakes": 13}).__aenter__()
        assert "ZeroDivisionError" in caplog.text
        server.world.close()
        assert await ann.command("Earn") == 1
        server.worlds[ann.room.name].close("last orders")
        assert await until(lambda: ann.close_reason) == "last orders"
        async with ow.connect(server.url, match={}) as bob:
            assert await bob.command("Earn") == 1
        assert not server._all_stopped.is_set()


@pytest.mark.parametrize("limit", ["rooms_per_address", "rooms_per_minute", "worlds"])
async def test_creating_rooms_is_limited(limit):
    limits = ow.Limits(**{limit: 2 + (limit == "worlds")})
    async with ow.serve(parlour(), port=0, limits=limits) as server:
        for _ in range(2):
            async with ow.connect(server.url, create={}) as client:
                pass
        with pytest.raises(ow.Disconnected) as raised:
            await ow.connect(server.url, create={}).__aenter__()
        assert raised.value.code == 4017
        async with ow.connect(server.url, code=client.room.code):
            pass


def test_a_quota_is_for_one_network_and_comes_back():
    now_s = 0
    quotas = Quotas(ow.Limits(rooms_per_address=1, rooms_per_minute=1), lambda: now_s)
    quotas.charge("2001:db8::1")
    quotas.note_opened("room", "2001:db8::1")
    quotas.charge("192.0.2.1")
    with pytest.raises(ow.JoinRefused, match="rooms open"):
        quotas.charge("2001:db8::2")
    quotas.note_closed("room")
    with pytest.raises(ow.JoinRefused, match="a minute"):
        quotas.charge("2001:db8::2")
    now_s = 60
    quotas.charge("2001:db8::2")


async def test_a_long_list_comes_whole_over_several_pages(monkeypatch):
    monkeypatch.setattr("overworld.server.placing.ROOMS_PER_PAGE", 2)
    async with serving(parlour()) as server:
        opened = [server.world.open_room({"stakes": n % 2 + 1}) for n in range(7)]
        assert await ow.list_rooms(server.url) == opened
        assert await ow.list_rooms(server.url, where={"stakes": 1}) == opened[::2]
