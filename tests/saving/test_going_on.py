"""A world that is saved and loaded goes on as if it had never stopped."""

import asyncio
import enum

import coins
import keep
import pytest
from keep import crash_copy, keep_game

import overworld as ow
from overworld.games import herd, roam
from overworld.trials.hashing import state_hash

GAMES = {"herd": herd.game, "coins": coins.game, "keep": keep_game()}


def play(sim, seconds=2, **options):
    """Players come, walk about and go."""
    clients = [sim.join(name, **options) for name in ("ann", "bob")]
    if sim.world._engine.game.name != "keep":
        clients[0].set_input(x=1, y=0.3)
        clients[1].set_input(x=-0.5, y=1)
    sim.run(seconds)
    for client in clients:
        client.close()
    sim.run(0.5)


def rows(world):
    return [table.ids[: table.count].tolist() for table in world._store.tables]


@pytest.mark.parametrize("name", GAMES)
def test_stopping_and_loading_gives_the_state_of_never_stopping(name, tmp_path):
    game, path = GAMES[name], tmp_path / "world.db"
    straight = ow.Simulation(game, seed=3)
    for seed in (3, 4, 5):  # the save's seed counts, and not the server's
        broken = ow.Simulation(game, seed=seed, save=path)
        assert state_hash(broken.world) == state_hash(straight.world)
        for sim in (straight, broken):
            play(sim, takes_authority=name == "herd" and seed == 5)
        assert state_hash(broken.world) == state_hash(straight.world)
        assert rows(broken.world) == rows(straight.world)
        broken.stop()


@pytest.mark.parametrize("name", GAMES)
def test_a_save_changes_nothing_and_goes_on_like_its_source(name, tmp_path):
    game, path = GAMES[name], tmp_path / "world.db"
    straight, saving = ow.Simulation(game, seed=1), ow.Simulation(game, seed=1, save=path)
    for sim in (straight, saving):
        play(sim)
    assert saving.save() == 1
    loaded = ow.Simulation(game, save=crash_copy(path))
    for sim in (straight, saving, loaded):
        play(sim, 4)
    assert state_hash(straight.world) == state_hash(saving.world) == state_hash(loaded.world)


def test_a_world_can_stop_at_every_tick(tmp_path):
    game = keep_game()
    straight = ow.Simulation(game)
    for _ in range(30):
        sim = ow.Simulation(game, save=tmp_path / "world.db")
        for each in (straight, sim):
            each.step()
        assert state_hash(sim.world) == state_hash(straight.world)
        assert sim.world.time_s == straight.world.time_s
        sim.stop()
    assert straight.world.all(keep.Warden)[0].beat.bells == 1


def test_what_was_done_between_steps_is_saved_too(tmp_path):
    game, path = keep_game(), tmp_path / "world.db"
    sim = ow.Simulation(game, save=path)
    sim.run(2)
    world, chests = sim.world, list(sim.world.all(keep.Chest))
    world.send(chests[1], keep.Poke(force=7))
    world.despawn(chests[0])
    world.restore(world.store(chests[2]))
    world.all(keep.Warden)[0].tasks.start(ow.Wait(0.3), priority=5)
    timer = world.set_timer(keep.Wave(size=9), after_s=0.5)
    world.cancel_timer(world.set_timer(keep.Wave(size=8), after_s=0.1))
    sim.save()
    loaded = ow.Simulation(game, save=crash_copy(path))
    for each in (sim, loaded):
        each.step()
        assert each.world.get(chests[1].id).hold.counts["pokes"] >= 7
        assert each.world.cancel_timer(timer)
        each.run(2)
    assert state_hash(loaded.world) == state_hash(sim.world)
    assert loaded.world.resource(keep.Annals).sizes.keys() == {2}


def test_a_crash_leaves_no_avatar_and_runs_the_leave_hooks(tmp_path):
    game, path, left = keep_game(spectators=1), tmp_path / "world.db", []
    game.on_leave(lambda world, s: left.append((s.id, s.name, s.team, s.data, s.avatar.id)))
    sim = ow.Simulation(game, save=path)
    ann = sim.join("ann").session
    watcher = sim.join("watcher", spectate=True).session
    ann.team, ann.data["score"], ann.data["socket"] = "red", (1, 2), object()
    cart = sim.world.spawn(keep.Knight, controller=ann)
    sim.step()
    sim.save()
    loaded = ow.Simulation(game, save=crash_copy(path))
    world = loaded.world
    assert left == [(ann.id, "ann", "red", {"score": (1, 2)}, ann.avatar.id)]
    assert world.all(keep.Knight).ids.tolist() == [cart.id]
    assert world.get(cart.id).controller_id is None
    assert (world.sessions, world.spectators, world.state.present) == ([], [], 0)
    assert loaded.join("bob").session.id > watcher.id
    loaded.assert_converged()


def test_on_load_runs_in_place_of_on_start_and_before_anyone_leaves(tmp_path):
    game, calls = keep_game(), []
    game.on_start(lambda world: calls.append("start"))
    game.on_load(lambda world: calls.append(("load", len(world.all(keep.Warden)))))
    game.on_leave(lambda world, session: calls.append("leave"))
    sim = ow.Simulation(game, save=tmp_path / "world.db")
    sim.join()
    sim.save()
    ow.Simulation(game, save=crash_copy(tmp_path / "world.db"))
    assert calls == ["start", ("load", 3), "leave"]


def test_lent_entities_load_as_the_server_had_them_and_no_message_is_lost(tmp_path):
    path = tmp_path / "world.db"
    sim = ow.Simulation(herd.game, seed=2, save=path)
    client = sim.join("ann", takes_authority=True, link=ow.Link(latency_ms=100))
    sim.run(3)
    lent = {a.id: (a.epoch, a.transform.x) for a in sim.world.all(herd.Animal) if a.authority_id}
    assert lent
    sim.world.send(sim.world.get(next(iter(lent))), herd.Startle(by=client.session.avatar))
    sim.world.resource(herd.Tally).startles_sent += 1
    sim.step()
    assert not herd.each_startle_counts_once(sim.world)
    lent = {a.id: (a.epoch, a.transform.x) for a in sim.world.all(herd.Animal) if a.authority_id}
    sim.save()
    loaded = ow.Simulation(herd.game, save=crash_copy(path))
    for entity_id, (epoch, x) in lent.items():
        animal = loaded.world.get(entity_id)
        assert (animal.authority_id, animal.epoch, animal.transform.x) == (None, epoch + 1, x)
    loaded.step()
    assert herd.each_startle_counts_once(loaded.world)
    assert herd.no_animal_is_lost_or_idle(loaded.world)


def test_attachments_visibility_and_a_pause_are_kept(tmp_path):
    game, path = keep_game(), tmp_path / "world.db"
    sim = ow.Simulation(game, save=path)
    rules = [ow.Visibility(hidden=True), ow.Visibility(always=True, team="red"), ow.Visibility()]
    chests = [sim.world.spawn(keep.Chest, visibility=rule) for rule in rules]
    sim.world.attach(chests[1], to=chests[0])
    sim.world.stage = ow.Stage.PAUSED
    sim.stop()
    world = ow.Simulation(game, save=path).world
    assert [chest.visibility for chest in world.all(keep.Chest)] == rules
    assert world.stage is ow.Stage.PAUSED
    with pytest.raises(ValueError, match="circle"):
        world.attach(world.get(chests[0].id), to=world.get(chests[1].id))


def test_fields_and_types_can_opt_out(tmp_path):
    game, path = keep_game(), tmp_path / "world.db"
    sim = ow.Simulation(game, save=path)
    spark = sim.world.spawn(keep.Spark)
    sim.world.spawn(keep.Chest, hold={"glow": 0.5, "label": "kept", "neighbour": spark})
    sim.stop()
    world = ow.Simulation(game, save=path).world
    hold = world.all(keep.Chest)[0].hold
    assert (hold.glow, hold.label, hold.neighbour) == (0, "kept", None)
    assert not world.all(keep.Spark)


def test_a_crash_cannot_give_an_id_twice(tmp_path):
    game, path = keep_game(), tmp_path / "world.db"
    sim = ow.Simulation(game, save=path)
    sim.save()
    unsaved = sim.world.spawn_many(keep.Chest, 100).ids.max()
    assert ow.Simulation(game, save=crash_copy(path)).world.spawn(keep.Chest).id > unsaved


def test_a_world_that_is_still_loading_starts_afresh(tmp_path):
    game, starts = ow.Game("slow"), []

    @game.on_start
    def wait(world):
        starts.append(world)
        world.stage = ow.Stage.LOADING

    for _ in range(2):
        sim = ow.Simulation(game, save=tmp_path / "world.db")
        sim.step()
        sim.save()
        sim.stop()
    assert len(starts) == 2


def test_a_team_may_be_an_enum(tmp_path):
    words, numbers = enum.StrEnum("Side", "RED"), enum.IntEnum("Rank", "LOW")
    sim = ow.Simulation(keep_game(), save=tmp_path / "world.db")
    sim.join().session.team = words.RED
    for team in (words.RED, numbers.LOW):
        sim.world.spawn(keep.Chest, visibility=ow.Visibility(team=team))
    sim.save()
    chests = ow.Simulation(keep_game(), save=crash_copy(tmp_path / "world.db")).world.all("Chest")
    assert [chest.visibility.team for chest in chests] == [words.RED, numbers.LOW]


def test_a_large_world_is_saved_whole_by_one_save_after_another(tmp_path):
    async def serve_and_save():
        async with ow.serve(roam.game, port=0, tunables={"entities": 70_000}, save=path) as server:
            server.world.stage = ow.Stage.PAUSED
            for _ in range(2):
                server.world.all("Creature").transform.x = server.world.rng.uniform(0, 9, 70_000)
                await server.save()
                loaded = ow.Simulation(roam.game, save=crash_copy(path))
                ours, theirs = (world.all("Creature") for world in (server.world, loaded.world))
                assert (ours.transform.x == theirs.transform.x).all()
                assert (ours.vitals.health == theirs.vitals.health).all()
                loaded.stop()

    path = tmp_path / "world.db"
    asyncio.run(serve_and_save())
