"""What a save holds beyond one world: closed rooms, and a record for each account."""

import keep
import pytest
from keep import keep_game
from socket_arena import until

import overworld as ow


@pytest.fixture
def path(tmp_path):
    return tmp_path / "world.db"


def emptied_room(sim, **choice):
    client = sim.join("ann", create={"mode": "fierce"}, label="Ann's", **choice)
    world = sim.worlds[client.room.name]
    world.seats = 5
    sim.run(1)
    client.close()
    sim.run(1.5)
    assert world.name not in sim.worlds
    return world


@pytest.mark.parametrize("since", ["nothing", "a save", "a restart"])
@pytest.mark.parametrize("by", ["name", "code"])
def test_an_emptied_room_reopens_on_a_join(path, since, by):
    sim = ow.Simulation(keep_game(), save=path)
    closed = emptied_room(sim)
    if since == "a save":
        sim.save()
    elif since == "a restart":
        sim.stop()
        sim = ow.Simulation(keep_game(), save=path)
    assert [room.name for room in sim.list_rooms()] == ["default"]
    client = sim.join("bob", **{"world": closed.name} if by == "name" else {"code": closed.code})
    room, world = client.room, sim.worlds[closed.name]
    assert (room.code, room.label, room.seats) == (closed.code, "Ann's", 5)
    assert (room.options, world.state.waves) == ({"mode": "fierce"}, closed.state.waves)
    assert world.all(keep.Chest).ids.tolist() == closed.all(keep.Chest).ids.tolist() != []
    sim.run(0.5)
    sim.assert_converged()


def test_a_move_reopens_a_room(path):
    sim = ow.Simulation(keep_game(), save=path)
    closed, client = emptied_room(sim), sim.join("bob")
    client.session.avatar.purse.gold = 9
    client.session.move_to(closed.name)
    sim.run(0.2)
    assert (client.room.code, client.me.purse.gold) == (closed.code, 9)


def test_rooms_that_were_open_are_open_after_a_restart(path):
    sim = ow.Simulation(keep_game(), save=path)
    rooms = [sim.join(create={}, listed=listed).room for listed in (True, False)]
    sim.stop()
    sim = ow.Simulation(keep_game(), save=path)
    assert list(sim.worlds) == ["default", *(room.name for room in rooms)]
    assert [room.code for room in sim.list_rooms()] == [sim.world.code, rooms[0].code]
    assert sim.join(create={}).room.code not in [room.code for room in rooms]


def test_a_room_that_the_game_closes_leaves_the_save_and_the_default_world_does_not(path):
    sim = ow.Simulation(keep_game(), save=path)
    room = sim.join(create={}).room
    sim.run(1)
    sim.save()
    sim.worlds[room.name].close()
    sim.world.close()
    sim.step()
    for choice in ({"code": room.code}, {"world": "default"}):
        with pytest.raises(ow.Disconnected):
            sim.join(**choice)
    sim.stop()
    sim = ow.Simulation(keep_game(), save=path)
    assert sim.world.tick == 20
    with pytest.raises(ow.Disconnected, match="No room has the code"):
        sim.join(code=room.code)


def test_a_game_can_leave_its_rooms_unsaved(path):
    sim = ow.Simulation(keep_game(saved=False), save=path, limits=ow.Limits(saved_worlds=1))
    with pytest.raises(ow.Disconnected, match="No room has the code"):
        sim.join(code=emptied_room(sim).code)


def test_a_full_save_refuses_new_rooms_and_still_reopens_old_ones(path):
    sim = ow.Simulation(keep_game(), save=path, limits=ow.Limits(saved_worlds=2))
    closed = emptied_room(sim)
    with pytest.raises(ow.Disconnected, match="saved_worlds"):
        sim.join(create={})
    assert sim.join(code=closed.code).connected


def test_one_worlds_bad_resource_does_not_keep_the_others_from_being_saved(path):
    sim = ow.Simulation(keep_game(), save=path)
    name = sim.join(create={}).room.name
    room = sim.worlds[name]
    sim.save()
    sim.run(1)
    room.resource(keep.Annals).newest = object()
    with pytest.raises(ow.SaveError, match=f"{room.name}.*Annals.*cannot hold a"):
        sim.stop()
    worlds = ow.Simulation(keep_game(), save=path).worlds
    assert (worlds["default"].tick, worlds[room.name].tick) == (20, 0)


def test_a_saved_resource_must_be_declared():
    with pytest.raises(ow.DeclarationError, match=r"Game\(resources="):
        ow.Simulation(ow.Game("bare")).world.resource(keep.Annals)


def visit(sim, account, earns=0, **choice):
    """The gold that an account comes with."""
    client = sim.join("someone", account=account, **choice)
    gold = client.session.avatar.purse.gold
    client.session.avatar.purse.gold += earns
    client.close()
    sim.step()
    return gold


def test_a_profile_spans_worlds_logins_and_restarts(path):
    sim = ow.Simulation(keep_game(), save=path)
    assert [visit(sim, "ann", 5), visit(sim, "ann", 2, create={}), visit(sim, "bob", 1)] == [
        0,
        5,
        0,
    ]
    sim.save()
    assert visit(sim, "bob", 1) == 1
    sim.stop()
    sim = ow.Simulation(keep_game(), save=path)
    assert [visit(sim, name) for name in ("ann", "bob", "Ann")] == [7, 2, 0]


def test_a_guests_profile_is_not_kept(path):
    sim = ow.Simulation(keep_game(), save=path)
    assert [visit(sim, None, 5), visit(sim, None)] == [0, 0]


def test_profiles_last_as_long_as_a_server_that_does_not_save():
    sim = ow.Simulation(keep_game())
    assert [visit(sim, "ann", 5), visit(sim, "ann")] == [0, 5]


def test_what_a_player_carried_at_a_crash_reaches_their_profile(path):
    sim = ow.Simulation(keep_game(), save=path)
    sim.join("ann", account="ann", create={}).session.avatar.purse.gold = 12
    sim.save()
    assert visit(ow.Simulation(keep_game(), save=keep.crash_copy(path)), "ann") == 12


def test_a_profile_checks_what_is_assigned():
    profile = ow.Simulation(keep_game()).join().session.profile
    with pytest.raises(ValueError, match=r"Deeds\.gold must be from 0"):
        profile.gold = -1
    with pytest.raises(AttributeError, match="Did you mean 'gold'"):
        profile.glod = 1


def test_a_profile_is_migrated_once_however_late_it_is_read(path):
    sim = ow.Simulation(keep_game(), save=path)
    visit(sim, "ann", 5)
    visit(sim, "bob", 7)
    sim.stop()
    game = keep_game()
    game.save_migration("tenfold")(lambda old: old.convert("profile.gold", lambda n: 10 * n))
    for expected in ({"ann": 50}, {"ann": 50, "bob": 70}):
        sim = ow.Simulation(game, save=path)
        assert {name: visit(sim, name) for name in expected} == expected
        sim.stop()


async def test_a_closed_room_that_no_longer_fits_refuses_its_join_and_stays_saved(path, caplog):
    sim = ow.Simulation(keep_game(), save=path)
    closed = emptied_room(sim)
    sim.stop()

    def game_for(modes):
        game = keep_game()
        game.save_migration("modes")(lambda old: old.convert("options.mode", modes.__getitem__))
        return game

    async with ow.serve(game_for({"calm": "calm"}), port=0, save=path) as server:
        with pytest.raises(ow.Disconnected, match="the server's log says why"):
            await ow.connect(server.url, code=closed.code).__aenter__()
    assert f"in world {closed.name!r}, the migration 'modes' failed" in caplog.text
    sim = ow.Simulation(game_for({"fierce": "calm"}), save=path)
    assert sim.join(code=closed.code).room.options == {"mode": "calm"}


def ranked_game(rank):
    class Career(ow.Profile):
        title = rank

    return ow.Game("ranks", profile=Career)


def test_a_profile_that_does_not_fit_stops_its_world_loading_and_its_player_joining(path):
    sim = ow.Simulation(ranked_game(ow.Int(0, 9)), save=path)
    sim.join(account="ann").session.profile.title = 3
    sim.save()
    crashed = keep.crash_copy(path)
    sim.stop()
    with pytest.raises(ow.SaveError, match="in the profile of 'ann'"):
        ow.Simulation(ranked_game(ow.Text()), save=crashed)
    with pytest.raises(ow.SaveError, match="in the profile of 'ann'"):
        ow.Simulation(ranked_game(ow.Text()), save=path).join(account="ann")


async def test_a_world_that_the_game_closed_is_not_reopened_by_a_join_after_a_restart(path):
    async with ow.serve(keep_game(), port=0, save=path) as server:
        server.open_world("event").close()
        await until(lambda: "event" not in server.worlds)
    with pytest.raises(ow.Disconnected, match="no world 'event'"):
        ow.Simulation(keep_game(), save=path).join(world="event")
    assert path.stat().st_mode & 0o077 == 0


async def test_reopening_counts_against_an_address_and_a_refused_token_reopens_nothing(path):
    sim = ow.Simulation(keep_game(), save=path)
    first, second = emptied_room(sim).code, emptied_room(sim).code
    sim.stop()
    access = ow.Access(key="k" * 32, allow_guests=True, uncapped=[])
    options = {"save": path, "access": access, "limits": ow.Limits(rooms_per_address=1)}
    async with ow.serve(keep_game(), port=0, **options) as server:
        token = access.mint_token("eve", world="default")
        with pytest.raises(ow.Disconnected, match="only for the world"):
            await ow.connect(server.url, code=first, token=token).__aenter__()
        assert list(server.worlds) == ["default"]
        async with ow.connect(server.url, code=first):
            with pytest.raises(ow.Disconnected, match="which is the limit"):
                await ow.connect(server.url, code=second).__aenter__()
