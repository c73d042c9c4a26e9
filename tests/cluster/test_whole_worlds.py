"""Rooms, and games that cannot be split, on a simulated cluster."""

import pytest

import overworld as ow


class Table(ow.Options):
    stakes = ow.Int(1, 100, default=1)


class Purse(ow.Profile):
    coins = ow.Int(0, 1000)


class Pot(ow.Node):
    coins = ow.Int(0, 1000)


class Player(ow.Entity):
    transform = ow.Transform()


class Bet(ow.Command):
    pass


class Go(ow.Command):
    to = ow.Text()


def casino():
    rooms = ow.Rooms(options=Table, clients_create=True, seats=2)
    game = ow.Game("casino", entities=[Player], rooms=rooms, profile=Purse, state=Pot, tick_hz=10)
    game.on_join(lambda world, session: world.spawn(Player, controller=session))

    @game.on_command(Bet)
    def bet(world, session, command):
        session.profile.coins += 1
        world.state.coins += 1
        return [session.profile.coins, world.state.coins]

    @game.on_command(Go)
    def go(world, session, command):
        session.data["from"] = world.name
        session.move_to(command.to)

    return game


def join(sim, *arguments, **choice):
    client = sim.join(*arguments, **choice)
    sim.run(seconds=1)
    client._require_link()
    return client


def bet(sim, client):
    reply = client.command(Bet())
    sim.run(seconds=0.3)
    return reply.result()


def shard_of(sim, client):
    return next(shard for shard in sim.shards if client.room.name in shard.worlds)


def test_rooms_spread_over_shards_and_are_listed_matched_and_joined_from_any():
    sim = ow.Simulation(casino(), shards=3)
    hosts = [join(sim, create={"stakes": stakes}) for stakes in range(1, 7)]
    assert sorted(len(shard.worlds) for shard in sim.shards) == [2, 2, 3]
    assert [room.options["stakes"] for room in sim.list_rooms()] == [1, 1, 2, 3, 4, 5, 6]
    for host, choice in zip(hosts, ("code", "world", "match") * 2, strict=True):
        room = host.room
        picks = {"code": room.code.lower(), "world": room.name, "match": room.options}
        assert join(sim, **{choice: picks[choice]}).room.name == room.name
    with pytest.raises(ow.Disconnected, match="full"):
        join(sim, code=hosts[0].room.code)
    with pytest.raises(ow.Disconnected, match="No room has the code"):
        join(sim, code="AAAAAA")
    both = [sim.join(match={"stakes": 50}) for _ in range(2)]
    sim.run(seconds=1)
    assert both[0].room.name == both[1].room.name
    assert sim.counters["redirects"] > 0


def test_a_player_is_moved_to_a_room_on_another_shard_with_their_data():
    sim = ow.Simulation(casino(), shards=2)
    ann, bob = join(sim, account="ann"), join(sim, create={})
    assert shard_of(sim, ann) is not shard_of(sim, bob)
    assert bet(sim, ann) == [1, 1]
    reply = ann.command(Go(to=bob.room.name))
    sim.run(seconds=1)
    assert (reply.result(), ann.room.name) == (None, bob.room.name)
    assert (ann.session.data, sim.world.sessions) == ({"from": "default"}, [])
    assert bet(sim, ann) == [2, 1]
    sim.assert_converged()


def test_an_account_has_one_login_and_one_profile_in_the_whole_cluster():
    sim = ow.Simulation(casino(), shards=2)
    first, bob = join(sim, account="ann"), join(sim, create={})
    bet(sim, first)
    second = join(sim, account="ann", code=bob.room.code)
    assert "elsewhere" in first.close_reason
    assert bet(sim, second) == [2, 1]


def test_a_drained_shard_loses_nothing_and_a_killed_one_goes_back_to_its_checkpoint():
    sim = ow.Simulation(casino(), shards=3)
    ann = join(sim, account="ann", create={})
    mirror, code = ann.world, ann.room.code
    shard_of(sim, ann).drain()
    replies = []
    for _ in range(30):
        replies.append(ann.command(Bet()))
        sim.step()
    assert len(sim.shards) == 2
    sim.run(seconds=6)
    assert [reply.result() for reply in replies] == [[n, n] for n in range(1, 31)]
    assert (ann.world is mirror, ann.resumes, ann.room.code) == (True, 0, code)

    saved = sim.worlds[ann.room.name].save()
    sim.run(seconds=0.3)
    assert saved.result() > 0
    late = join(sim, code=code)
    assert bet(sim, ann) == [31, 31]
    shard_of(sim, ann).kill()
    sim.run(seconds=10)
    assert bet(sim, ann) == [31, 31]
    assert len(late.world.all(Player)) == 2
    sim.assert_converged()


def test_a_kit_that_does_not_say_it_can_be_split_keeps_its_world_whole():
    class Society(ow.Kit):
        def install(self, game):
            game.on_start(lambda world: world.spawn_many(Player, at=[(1, 1), (999, 999)]))

    game = ow.Game("village", entities=[Player], tick_hz=10)
    game.use(Society())
    sim = ow.Simulation(game, shards=2)
    ids = sim.world.owned(Player).ids.tolist()
    (home,) = [shard for shard in sim.shards if shard.worlds]
    sim.run(seconds=1)
    home.kill()
    sim.run(seconds=6)
    assert sim.world.owned(Player).ids.tolist() == ids
