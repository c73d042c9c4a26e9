"""Loading a save into a game whose declarations have changed since."""

import pytest
from keep import crash_copy

import overworld as ow


def cls(name, base, /, **members):
    return type(name, (base,), members)


def thing_game(kind="Thing", node="stats", *, options=None, **fields):
    thing = cls(kind, ow.Entity, transform=ow.Transform(), **{node: cls("N", ow.Node, **fields)()})
    return ow.Game("shifting", entities=[thing], **options or {})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "world.db"


def save_things(path, game, *values):
    sim = ow.Simulation(game, save=path)
    for stats in values:
        sim.world.spawn("Thing", at=(900, 5), stats=stats)
    sim.stop()


def load(game, path):
    sim = ow.Simulation(game, save=path)
    sim.join().session.view_m = 2000
    sim.assert_converged()
    return sim


def refusal(game, path):
    before = path.read_bytes()
    with pytest.raises(ow.SaveError) as caught:
        ow.Simulation(game, save=path)
    assert path.read_bytes() == before
    assert str(path) in str(caught.value)
    return str(caught.value)


def test_fields_can_be_added_removed_and_reordered(path, caplog):
    old = thing_game(m=ow.Int(0, 9), gone=ow.Text(), z=ow.Float(0, 1))
    save_things(path, old, {"m": 4, "gone": "x", "z": 0.123456789})
    new = thing_game(z=ow.Float(0, 1, step=0.1), a=ow.Int(0, 9, default=7), m=ow.Int(0, 9))
    new.declare(entities=[cls("Apple", ow.Entity)])
    stats = load(new, path).world.all("Thing")[0].stats
    assert (stats.a, stats.m, stats.z) == (7, 4, 0.123456789)
    assert "Thing.stats.gone in the save of world 'default': 1 value was left out" in caplog.text


def test_choices_go_by_name_and_a_lost_one_becomes_the_default(path, caplog):
    save_things(path, thing_game(mood=ow.Enum("a", "b", "c")), *({"mood": m} for m in "abc"))
    things = load(thing_game(mood=ow.Enum("c", "new", "a", default="new")), path).world.all("Thing")
    assert [thing.stats.mood for thing in things] == ["a", "new", "c"]
    assert "'b' is no longer a choice" in caplog.text


def test_what_is_past_a_narrowed_range_is_clamped_with_a_warning(path, caplog):
    old = thing_game(n=ow.Int(-99, 99), name=ow.Text())
    save_things(path, old, {"n": 50, "name": "Bartholomew"}, {"n": -50}, {"n": 3})
    new = thing_game(n=ow.Float(0, 9), name=ow.Text(4), options={"size_m": 100})
    things = load(new, path).world.all("Thing")
    assert (things.stats.n.tolist(), things[0].stats.name) == ([9, 0, 3], "Bart")
    assert things.transform.x.tolist() == [100] * 3
    assert "2 values were clamped to the range 0 to 9" in caplog.text


def test_items_change_as_entities_do(path):
    old = cls("Card", ow.Item, rank=ow.Int(1, 13), suit=ow.Enum("x", "y"), worn=ow.Bool())
    fields = {"hand": ow.List(old, max_items=4), "won": ow.Map(old, max_items=4)}
    card = {"rank": 12, "suit": "y"}
    save_things(path, thing_game(**fields), {"hand": [card], "won": {"ann": card}})
    new = cls("Card", ow.Item, pips=ow.Int(1, 10), suit=ow.Enum("y", "x"), gilt=ow.Bool())
    game = thing_game(hand=ow.List(new, max_items=9), won=ow.Map(new, max_items=1))

    @game.save_migration("pips")
    def pips(old):
        for name in ("hand", "won"):
            old.rename(f"Thing.stats.{name}.rank", f"Thing.stats.{name}.pips")

    stats = load(game, path).world.all("Thing")[0].stats
    assert [*stats.hand, stats.won["ann"]] == [new(pips=10, suit="y")] * 2


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        (ow.Text(), "seven", ow.Int(0, 9)),
        (ow.Float(0, 9), 1.5, ow.Int(0, 9)),
        (ow.Int(0, 9), 1, ow.Ref()),
        (ow.Data(), "x" * 99, ow.Data(8)),
        (ow.List(ow.Bool(), max_items=3), [True] * 3, ow.List(ow.Bool(), max_items=2)),
        (ow.List(ow.Bool(), max_items=3), [True], ow.Map(ow.Bool(), max_items=3)),
    ],
)
def test_a_value_that_cannot_fit_is_refused_by_name(path, old, value, new):
    save_things(path, thing_game(v=old), {"v": value})
    assert "old.convert('Thing.stats.v'" in refusal(thing_game(v=new), path)


def test_a_missing_type_is_refused_until_a_migration_drops_it(path):
    save_things(path, thing_game(), {})
    game = thing_game("Other")
    assert "it has the entity type Thing, and the game does not" in refusal(game, path)
    game.save_migration("no things")(lambda old: old.drop("Thing"))
    assert load(game, path).world.entity_count == 0


def test_migrations_run_in_order_and_only_once(path):
    save_things(path, thing_game(cm=ow.Int(0, 999), n=ow.Int(0, 9)), {"cm": 250, "n": 2})
    game = thing_game("Tree", "size", m=ow.Float(0, 99), total=ow.Float(0, 99), n=ow.Int(0, 9))

    @game.save_migration("z")
    def rename(old):
        old.rename("Thing", "Tree")
        old.rename("Tree.stats", "Tree.size")
        old.rename("Tree.size.cm", "Tree.size.m")

    @game.save_migration("a")
    def convert(old):
        old.convert("Tree.size.m", lambda cm: cm / 100)
        old.derive("Tree.size.total", lambda fields: fields["size.m"] * fields["size.n"])

    for _ in range(2):
        sim = load(game, path)
        assert repr(sim.world.all("Tree")[0].size) == "N(m=2.5, n=2, total=5.0)"
        sim.stop()


def test_a_faulty_migration_is_named_and_loses_nothing(path):
    save_things(path, thing_game(n=ow.Int(0, 9)), {"n": 0})
    game = thing_game(n=ow.Int(0, 9))
    game.save_migration("half")(lambda old: old.convert("Thing.stats.n", lambda n: 1 / n))
    assert "the migration 'half' failed: ZeroDivisionError" in refusal(game, path)
    game = thing_game(count=ow.Int(0, 9))
    game.save_migration("typo")(lambda old: old.rename("Thing.stats.n", "Thing.stats.cuont"))
    assert "a migration wrote Thing.stats.cuont" in refusal(game, path)


def test_the_last_save_before_a_change_is_kept_and_an_older_game_is_pointed_to_it(path):
    old, new = thing_game(), thing_game()
    save_things(path, old, {})
    new.save_migration("later")(lambda old: None)
    sim = ow.Simulation(new, save=path)
    for _ in range(6):
        sim.save()
    sim.stop()
    message = refusal(old, path)
    assert "from a newer version of the game, which has the migration 'later'" in message
    assert "--number 1 --copy-to" in message


@pytest.mark.parametrize("waits_as", ["timer", "event", "message"])
def test_an_event_that_has_become_a_message_or_the_reverse_is_refused(path, waits_as):
    def game_with(is_message):
        ring = cls("Ring", ow.Message if is_message else ow.Event)
        events = [] if is_message else [ring]
        game = ow.Game("ringing", entities=[cls("Bell", ow.Entity)], events=events)
        (game.on_message if is_message else game.on_event)(ring)(lambda *_: None)
        return game, ring

    game, ring = game_with(is_message := waits_as == "message")
    world = (sim := ow.Simulation(game, save=path)).world
    if is_message:
        world.send(world.spawn("Bell"), ring())
    elif waits_as == "event":
        world.emit(ring())
    else:
        world.set_timer(ring(), after_s=1)
    sim.save()
    said = refusal(game_with(not is_message)[0], crash_copy(path))
    assert f"it has the {'message' if is_message else 'event'} Ring, and the game does not" in said
    sim.stop()


def test_state_options_timers_and_resources_are_migrated_too(path):
    def game_with(field, event_name, resource_name):
        fields = {field: ow.Int(0, 9)}
        event, resource = cls(event_name, ow.Event, **fields), cls(resource_name, ow.SavedResource)
        rooms = ow.Rooms(options=cls("O", ow.Options, **fields))
        state = cls("S", ow.Node, **fields)
        game, heard = ow.Game("shifting", state=state, rooms=rooms, resources=[resource]), []
        game.on_event(event)(lambda world, event: heard.append(repr(event)))
        return game, event, resource, heard

    game, event, resource, _ = game_with("a", "Ring", "Pot")
    sim = ow.Simulation(game, save=path)
    sim.world.state.a, sim.world.resource(resource).a = 1, 2
    sim.world.set_timer(event(a=3), after_s=1)
    sim.world.open_room({"a": 4}, name="side")
    sim.stop()
    game, _, resource, heard = game_with("b", "Chime", "Urn")
    assert "it has the event Ring" in refusal(game, path)

    @game.save_migration("b")
    def to_b(old):
        old.rename("Ring", "Chime")
        old.rename("Pot", "Urn")
        for holder in ("world.state", "options", "Chime", "Urn"):
            old.rename(f"{holder}.a", f"{holder}.b")

    sim = load(game, path)
    sim.run(1)
    assert (sim.world.state.b, sim.world.resource(resource).b, heard) == (1, 2, ["Chime(b=3)"])
    assert sim.worlds["side"].options.b == 4


def task_game(*tasks, channels=("primary", "movement"), **options):
    walker = cls("Walker", ow.Entity, transform=ow.Transform(), tasks=ow.Tasks(channels=channels))
    return ow.Game("shifting", entities=[walker], tasks=tasks, **options)


def counter(name, field, **more):
    def update_authority(self, walker, world):
        setattr(self, field, getattr(self, field) + 1)
        return ow.Sleep(1)

    return cls(name, ow.Task, update_authority=update_authority, **{field: ow.Int(0, 99)}, **more)


@pytest.fixture
def walking(path):
    count = counter("Count", "n", old=ow.Bool())
    sim = ow.Simulation(task_game(count), save=path)
    walker = sim.world.spawn("Walker", at=(0, 0))
    walker.tasks.start(ow.Sequence(count(), ow.Wait(50)))
    walker.tasks.start(ow.Parallel(ow.GoTo((100, 0), speed_m_s=1)), channel="movement")
    sim.run(2.5)
    sim.stop()
    return path


def test_tasks_go_on_when_their_classes_fields_channels_and_tick_rate_change(walking):
    count = counter("Count", "n", added=ow.Int(0, 9, default=5))
    channels = ("movement", "extra", "primary")
    game = task_game(cls("Amble", ow.Task), count, channels=channels, tick_hz=40)
    sim = ow.Simulation(game, save=walking)
    walker = sim.world.all("Walker")[0]
    assert (walker.tasks.find(count).fields, sim.world.time_s) == ({"added": 5, "n": 3}, 2.5)
    assert walker.tasks.current("movement").type_name == "Parallel"
    sim.run(0.5)
    assert walker.tasks.find(count).n == 3
    sim.run(0.1)
    assert walker.tasks.find(count).n == 4
    assert walker.transform.x == pytest.approx(3.1)


def test_a_task_can_be_renamed(walking):
    game = task_game(counter("Tally", "total"))
    assert "it has the task Count, and the game does not" in refusal(game, walking)
    game.save_migration("1")(lambda old: old.rename("Count.n", "Count.total"))
    game.save_migration("2")(lambda old: old.rename("Count", "Tally"))
    assert load(game, walking).world.all("Walker")[0].tasks.find("Tally").total == 3


def test_a_dropped_task_ends_and_its_parent_goes_on(walking):
    game = task_game()
    game.save_migration("no counting")(lambda old: old.drop("Count"))
    sim = load(game, walking)
    sim.step()
    (child,) = sim.world.all("Walker")[0].tasks.current().children
    assert (child.seconds, child.status) == (50, "running")


def test_a_missing_channel_is_refused(walking):
    game = task_game(counter("Count", "n"), channels=["primary"])
    assert "the channel 'movement', which is gone" in refusal(game, walking)
