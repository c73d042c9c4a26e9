import math

import pytest
from smallgames import CENTRE, FAR, Ask, Bark, Dog, Hero, Rock, barks, hero_game, small_game

import overworld as ow


@pytest.fixture
def sim():
    return ow.Simulation(hero_game())


def test_sessions_are_listed_as_they_joined_and_no_id_comes_twice(sim):
    ann, bob = sim.join("ann"), sim.join("bob")
    ann.close()
    sim.step()
    cat = sim.join("cat")
    assert [session.name for session in sim.world.sessions] == ["bob", "cat"]
    assert [client.session_id for client in (ann, bob, cat)] == [1, 2, 3]
    assert (ann.session.active, bob.session.active) == (False, True)


def test_the_avatar_is_the_first_entity_that_a_session_controls(sim):
    ann = sim.join()
    sim.world.spawn(Dog, controller=ann.session)
    sim.step()
    assert ann.me.id == ann.session.avatar.id == sim.world.all(Hero)[0].id
    assert ann.me.controller_id == ann.session.id


def test_the_next_entity_that_it_controls_replaces_an_avatar_that_died(sim):
    ann = sim.join()
    sim.step()
    sim.world.despawn(ann.session.avatar)
    sim.step()
    assert (ann.me, ann.session.avatar, ann.session.viewpoint) == (None, None, CENTRE)
    reborn = sim.world.spawn(Hero, at=FAR, controller=ann.session)
    sim.step()
    assert ann.me.id == reborn.id


def test_a_session_can_see_from_an_entity_that_it_does_not_control(sim):
    ann = sim.join()
    hero, dog, rock = (
        ann.session.avatar,
        sim.world.spawn(Dog, at=FAR),
        sim.world.spawn(Rock, at=FAR),
    )
    ann.session.avatar = dog
    sim.step()
    assert ann.me.id == dog.id
    assert ann.world.get(rock.id) is not None
    assert ann.world.get(hero.id) is not None
    ann.close()
    sim.step()
    assert dog.alive


def test_a_viewpoint_follows_the_avatar_at_once(sim):
    session = sim.join().session
    assert session.viewpoint == CENTRE
    session.avatar.transform.x = 7
    assert session.viewpoint == (7, 500)


def test_a_spectator_sees_from_its_viewpoint_and_nothing_without_one():
    sim = ow.Simulation(small_game())
    ann = sim.join()
    sim.world.spawn_many(Rock, at=[(0, 0), FAR, FAR])
    counts = []
    for place in (None, FAR, (0, 0), None):
        ann.session.viewpoint = place
        sim.step()
        counts.append(len(ann.world.all(Rock)))
    assert counts == [0, 2, 1, 0]


def test_a_session_that_was_told_to_have_no_avatar_is_not_given_one(sim):
    ann = sim.join()
    ann.session.avatar, ann.session.viewpoint = None, FAR
    sim.world.spawn(Dog, at=CENTRE, controller=ann.session)
    sim.step()
    assert (ann.me, ann.session.viewpoint) == (None, FAR)


def test_input_follows_a_change_of_controller(sim):
    ann, bob = sim.join("ann"), sim.join("bob")
    ann.set_input(gear=2)
    bob.set_input(gear=3)
    dog = sim.world.spawn(Dog, at=CENTRE)
    for session, gear in ((ann.session, 2), (bob.session, 3), (None, 1)):
        dog.controller = session
        sim.step()
        assert (dog.controller, dog.input.gear) == (session, gear)
        assert ann.world.get(dog.id).controller_id == (session and session.id)


def test_leaving_despawns_the_avatar_and_frees_the_rest(sim):
    ann = sim.join("ann")
    hero, dog = ann.session.avatar, sim.world.spawn(Dog, at=FAR, controller=ann.session)
    ann.close()
    sim.step()
    bob = sim.join("bob")
    bob.set_input(gear=5)
    sim.step()
    assert (hero.alive, dog.alive, dog.controller, dog.input.gear) == (False, True, None, 1)
    assert bob.world.get(dog.id) is None
    with pytest.raises(ValueError, match="has left"):
        dog.controller = ann.session


def test_a_session_that_has_left_cannot_touch_the_player_who_came_next(sim):
    ann = sim.join("ann")
    ann.session.team = "red"
    ann.set_input(gear=4)
    sim.step()
    ann.close()
    sim.step()
    bob = sim.join("bob")
    assert bob.session.input.gear == 1
    sim.world.spawn(Rock, at=FAR)
    sim.world.spawn(Rock, at=CENTRE, visibility=ow.Visibility(team="red"))
    ann.session.view_m, ann.session.team = 5000, "red"
    ann.session.kick()
    sim.world.emit(Bark(), to=ann.session)
    sim.run(seconds=0.2)
    assert bob.connected
    assert len(bob.world.all(Rock)) == len(barks(bob)) == 0


def test_a_team_sees_its_own_entities(sim):
    ann = sim.join()
    flag = sim.world.spawn(Rock, at=CENTRE, visibility=ow.Visibility(team="red"))
    seen = []
    for team in (None, "red", "blue"):
        ann.session.team = team
        sim.step()
        seen.append(ann.world.get(flag.id) is not None)
    assert seen == [False, True, False]


def test_view_m_is_each_sessions_own(sim):
    ann, bob = sim.join("ann"), sim.join("bob")
    sim.world.spawn(Rock, at=FAR)
    ann.session.view_m = math.inf
    sim.step()
    assert (len(ann.world.all(Rock)), len(bob.world.all(Rock))) == (1, 0)
    assert bob.session.view_m == 100


def test_a_budget_is_each_sessions_own(sim):
    ann, bob = sim.join("ann"), sim.join("bob")
    ann.session.budget_bytes_per_s, bob.session.budget_bytes_per_s = math.inf, 1000
    sim.world.spawn_many(Rock, 1000, at=CENTRE)
    sim.step()
    assert len(ann.world.all(Rock)) == 1000
    assert len(bob.world.all(Rock)) < 20


@pytest.mark.parametrize(
    ("name", "value"),
    [("view_m", -1), ("team", 1.5), ("budget_bytes_per_s", 0), ("viewpoint", (math.nan, 0))],
)
def test_a_bad_setting_of_a_session_is_named_and_changes_nothing(sim, name, value):
    session = sim.join().session
    before = getattr(session, name)
    with pytest.raises((TypeError, ValueError), match=name):
        setattr(session, name, value)
    assert getattr(session, name) == before


def test_a_kicked_player_gets_that_reply_and_the_reason_and_runs_no_more_commands():
    game, left = hero_game(), []
    game.on_command(Ask)(lambda world, session, command: session.kick("no questions") or "bye")
    game.on_leave(lambda world, session: left.append(session.name))
    sim = ow.Simulation(game)
    ann = sim.join("ann")
    first, second = ann.command(Ask()), ann.command(Ask())
    sim.run(seconds=0.1)
    assert first.result() == "bye"
    with pytest.raises(ow.Disconnected, match="no questions"):
        second.result()
    assert (left, sim.world.entity_count, sim.counters["closed_kicked"]) == (["ann"], 0, 1)


@pytest.mark.parametrize("reason", ["é" * 500, "\ud800"], ids=["long", "not text"])
def test_any_reason_will_do_for_a_kick(sim, reason):
    ann = sim.join()
    ann.session.kick(reason)
    sim.run(seconds=0.1)
    assert not ann.connected
    assert sim.world.sessions == []


def test_a_session_of_another_world_is_refused(sim):
    stranger = ow.Simulation(small_game()).join().session
    with pytest.raises(ValueError, match="another world"):
        sim.world.spawn(Dog, controller=stranger)
