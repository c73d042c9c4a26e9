"""What goes into a recording, and that recording changes nothing."""

import json
from pathlib import Path

import pytest
from replays.bazaar import Shout, Trader, busy_game, quiet_game, record, seen

import overworld as ow
from overworld.trials.hashing import state_hash

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize(("seed", "private"), [(1, False), (2, True)])
def test_a_replay_matches_the_live_state_at_every_tick(tmp_path, seed, private):
    states = record(tmp_path / "a.owr", 230, seed=seed, private=private)
    with ow.open_replay(tmp_path / "a.owr") as replay:
        assert (replay.first_tick, replay.last_tick, replay.is_complete) == (0, 230, True)
        for tick, mirror in replay.play(0, 229):
            assert seen(mirror, private=private) == states[tick], tick
        for tick in (229, 0, 101, 100, 102, 99, 201, 57, 57):
            assert seen(replay.at(tick), private=private) == states[tick], tick


def test_a_file_of_the_first_format_still_plays():
    expected = json.loads((FIXTURES / "version-1.json").read_text())
    with ow.open_replay(FIXTURES / "version-1.owr") as replay:
        for tick, state in expected.items():
            assert json.loads(json.dumps(seen(replay.at(int(tick)), private=True))) == state
        assert replay.markers[:2] == [(5, "join", "player 5"), (20, "mark", "=round 0")]
        assert {event.name for event in replay.events()} == {"Shout"}


@pytest.mark.parametrize("private", [False, True])
def test_recording_changes_no_hash_and_no_byte_to_a_client_and_is_no_session(tmp_path, private):
    def run(**options):
        sim = ow.Simulation(busy_game(), seed=3, **options)
        client, hashes = sim.join("ann"), []
        for _ in range(60):
            sim.step()
            hashes.append(state_hash(sim.world))
        sessions = [each.id for each in (*sim.world.sessions, *sim.world.spectators)]
        sent = sim.world._engine.seats.records["sent_bytes"].tolist()
        sim.stop()
        return hashes, sessions, sent, client.me.id

    assert run(record=tmp_path / "a.owr", record_private=private) == run()


def test_the_same_run_gives_the_same_bytes(tmp_path):
    for name in "ab":
        record(tmp_path / name, 30)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_world_that_starts_from_a_save_is_recorded_from_that_tick(tmp_path):
    first = ow.Simulation(quiet_game(), save=tmp_path / "world.db")
    first.world.spawn(Trader, stats={"health": 7})
    first.run(seconds=1)
    first.stop()
    second = ow.Simulation(quiet_game(), save=tmp_path / "world.db", record=tmp_path / "a.owr")
    tick, state = second.world.tick, seen(second.world)
    second.stop()
    with ow.open_replay(second.recording) as replay:
        assert replay.first_tick == tick >= 20
        assert seen(replay.at(tick)) == state


def test_ticks_that_are_caught_up_on_are_each_recorded(tmp_path):
    sim = ow.Simulation(busy_game(), seed=1, record=tmp_path / "a.owr")
    sim._hosted.tick(4)
    sim.stop()
    twin = ow.Simulation(busy_game(), seed=1)
    with ow.open_replay(sim.recording) as replay:
        for tick in range(1, 5):
            twin.step()
            assert seen(replay.at(tick)) == seen(twin.world)


def _with_secrets(path, *, private):
    sim = ow.Simulation(quiet_game(), record=path, record_private=private)
    world, ann = sim.world, sim.join("ann").session
    me, secret = ann.avatar, {"diary": "xyzzy"}
    spy = world.spawn(Trader, visibility=ow.Visibility(hidden=True), notes={"title": "xyzzy"})
    world.spawn(Trader, visibility=ow.Visibility(team="red"), notes={"title": "xyzzy"})
    world.spawn(Trader, purse=secret, hand=secret, brain=secret).hand.show_to(ann)
    me.notes.friend, me.stock.wares = spy, [{"maker": spy}]
    world.emit(Shout(text="xyzzy"), to=ann)
    world.emit(Shout(text="xyzzy"), near=spy)
    world.emit(Shout(who=spy, text="hello"), near=me)
    sim.step()
    sim.stop()
    return ow.open_replay(path), me.id, spy.id


def _secrets_in(replay):
    return sum(replay._archive.raw(head).count(b"xyzzy") for head in replay._archive.heads)


def test_what_some_player_may_not_see_is_not_in_the_file(tmp_path):
    replay, me, _ = _with_secrets(tmp_path / "a.owr", private=False)
    with replay:
        mirror = replay.at(1)
        me = mirror.get(me)
        assert (_secrets_in(replay), mirror.entity_count, replay.is_private) == (0, 2, False)
        assert (me.purse, me.hand, me.brain) == (None, None, None)
        assert not replay.arrays("Trader")["notes.friend"].any()
        assert me.stock.wares._contents.ids == set()
        assert list(replay.events()) == [(1, "Shout", {"text": "hello", "who": None}, (50, 50))]


def test_it_is_all_there_when_asked_for_and_only_the_owner_may_read_it(tmp_path):
    replay, me, spy = _with_secrets(tmp_path / "a.owr", private=True)
    with replay:
        assert _secrets_in(replay) == 7
        assert replay.at(1).get(me).notes.friend.id == spy
        assert [event.fields["who"] for event in replay.events()] == [None, None, spy]
    assert (tmp_path / "a.owr").stat().st_mode & 0o077 == 0


def test_markers_are_the_games_own_and_joins_and_leaves(tmp_path):
    game = quiet_game()
    game.on_start(lambda world: world.mark("kick-off"))
    sim = ow.Simulation(game, record=tmp_path / "a.owr")
    ann, _ = sim.join("ann"), sim.join("bob")
    sim.run(seconds=1)
    ann.close()
    sim.world.mark("goal")
    sim.step()
    sim.stop()
    with ow.open_replay(sim.recording) as replay:
        assert replay.markers == [
            (0, "mark", "kick-off"),
            (1, "join", "ann"),
            (1, "join", "bob"),
            (21, "leave", "ann"),
            (21, "mark", "goal"),
            (22, "leave", "bob"),
        ]


def test_a_mark_is_checked_alike_with_no_recording():
    world = ow.Simulation(quiet_game()).world
    world.mark("fine")
    with pytest.raises(ValueError, match="at most 256 characters"):
        world.mark("x" * 257)
    with pytest.raises(TypeError, match="takes text"):
        world.mark(3)


def test_a_mirror_stays_as_it_was_and_is_read_only(tmp_path):
    states = record(tmp_path / "a.owr", 20)
    with ow.open_replay(tmp_path / "a.owr") as replay:
        early, _ = replay.at(3), replay.at(19)
        with pytest.raises(ow.ReplayError, match="has ticks 0 to 20, and no tick 21"):
            replay.at(21)
    assert seen(early) == states[3]
    with pytest.raises(ow.NotAuthority):
        next(iter(early.all("Trader"))).stats.health = 1


async def test_one_file_holds_the_default_world_and_a_pattern_gives_each_its_own(tmp_path):
    for name in ("one.owr", "{world}.owr"):
        async with ow.serve(quiet_game(), port=0, worlds=["a", "b"], record=tmp_path / name) as s:
            s.open_world("c").spawn(Trader)
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["a", "b", "c", "one"]
    with ow.open_replay(tmp_path / "c.owr") as replay:
        assert (replay.world, replay.is_complete) == ("c", True)
        assert replay.at(replay.last_tick).entity_count == 1


def test_a_file_that_exists_is_kept_and_the_recording_takes_the_next_name(tmp_path, caplog):
    (tmp_path / "a.owr").write_text("precious")
    for name in ("a-2.owr", "a-3.owr"):
        sim = ow.Simulation(quiet_game(), record=tmp_path / "a.owr")
        sim.stop()
        assert sim.recording == tmp_path / name
        assert name in caplog.text
    assert (tmp_path / "a.owr").read_text() == "precious"


@pytest.mark.parametrize(
    ("name", "cause"), [("no/a.owr", "No such file"), ("", "folder"), ("{world}/a", "own name")]
)
def test_a_path_that_cannot_be_written_is_refused_at_the_start(tmp_path, name, cause):
    with pytest.raises(ow.ReplayError, match=cause):
        ow.Simulation(quiet_game(), record=tmp_path / name)
