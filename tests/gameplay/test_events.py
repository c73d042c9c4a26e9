import pytest
from smallgames import CENTRE, FAR, Ask, Bark, Dog, Rock, Rule, barks, hero_game, steps

import overworld as ow


@pytest.fixture
def sim():
    return ow.Simulation(hero_game())


@pytest.fixture
def ann(sim):
    return sim.join("ann")


@pytest.fixture
def bob(sim, ann):
    """A player who is out of ann's sight."""
    bob = sim.join("bob", schema_only=True)
    bob.session.avatar.transform.x, bob.session.avatar.transform.y = FAR
    sim.step()
    return bob


def test_events_go_to_all_to_some_or_to_those_near_and_keep_their_order(sim, ann, bob):
    dog, emit = sim.world.spawn(Dog, at=CENTRE), sim.world.emit
    emit(Bark(n=0))
    emit(Bark(n=1), to=bob.session)
    emit(Bark(n=2), near=dog)
    emit(Bark(n=3), near=(850, 850))
    emit(Bark(n=4), to=[ann.session, bob.session, ann.session])
    emit(Bark(n=5), to=[])
    emit(Bark(n=6), to=bob.session, near=dog)
    emit(Bark(n=7), to=sim.world.sessions, near=dog)
    emit(Bark(n=8), near=(0, 0))
    emit(Bark(n=9), near=sim.world.spawn(Rule))
    steps(sim, 2)
    assert (barks(ann), barks(bob)) == ([0, 2, 4, 7, 9], [0, 1, 3, 4, 9])


def test_an_event_arrives_with_the_state_of_its_tick(sim, ann):
    heard = []
    ann.on_event(lambda event: heard.append(event.by.vigour.points))
    dog = sim.world.spawn(Dog, at=CENTRE)
    for points in (70, 40):
        sim.world.emit(Bark(by=dog))
        dog.vigour.points = points
        sim.step()
    assert heard == [70, 40]


def test_an_event_pulls_what_it_refers_to_past_a_tiny_budget():
    sim = ow.Simulation(hero_game(budget_bytes_per_s=20))
    ann, heard = sim.join(), []
    ann.on_event(lambda event: heard.append((event.n, event.by.vigour.points)))
    dogs = sim.world.spawn_many(Dog, 300, at=CENTRE)
    for n in range(30):
        dogs.vigour.points = n
        sim.world.emit(Bark(n=n, by=dogs[299 - n % 10]))
        sim.step()
    assert heard == [(n, n) for n in range(30)]
    assert len(ann.world.all(Dog)) < 50


def test_events_wait_in_order_for_a_client_that_has_stopped_acknowledging(sim, ann):
    heard = []
    ann.on_event(lambda event: heard.append((event.n, event.by is not None)))
    ann.session.budget_bytes_per_s = 20
    ann._uplink.tick = lambda: None
    for n in range(80):
        sim.world.emit(Bark(n=n, by=sim.world.spawn(Dog, at=CENTRE)))
        sim.step()
    assert len(heard) < 80
    del ann._uplink.tick
    sim.step()
    assert heard == [(n, True) for n in range(80)]


def test_a_ref_to_what_a_session_cannot_see_is_sent_empty(sim, ann, bob):
    dog, mail = sim.world.spawn(Dog, at=CENTRE), []
    open_mail = bob._replica._open_mail
    bob._replica._open_mail = lambda items: mail.extend(items[1:]) or open_mail(items)
    sim.world.emit(Bark(by=dog))
    sim.step()
    assert ann.take_events()[0].by.id == dog.id
    assert mail == [["event", "Bark", {"by": None, "n": 0}]]


@pytest.mark.parametrize("is_despawned", [False, True])
def test_an_event_near_an_entity_obeys_its_visibility(sim, ann, bob, is_despawned):
    ann.session.team = "red"
    rules = [{"hidden": True}, {"team": "red"}, {"team": "blue"}, {"always": True}]
    for n, rule in enumerate(rules):
        rock = sim.world.spawn(Rock, at=CENTRE, visibility=ow.Visibility(**rule))
        sim.world.emit(Bark(n=n), near=rock)
    if is_despawned:
        sim.world.despawn(sim.world.all(Rock))
    sim.step()
    assert (barks(ann), barks(bob)) == ([1, 3], [3])


def test_an_entity_that_died_in_the_tick_is_heard_of_before_it_leaves(sim, ann, bob):
    dog, log = sim.world.spawn(Dog, at=CENTRE, collar={"name": "Rex"}), []
    sim.step()
    ann.on_event(lambda event: log.append(event.by.collar.name))
    ann.on_leave(lambda entity: log.append("left"))
    sim.world.despawn(dog)
    sim.world.emit(Bark(by=dog), near=dog)
    sim.step()
    assert log == ["Rex", "left"]
    assert barks(bob) == []


def test_a_player_does_not_hear_what_happened_before_they_joined(sim, ann):
    sim.world.emit(Bark(n=1))
    bob = sim.join("bob")
    sim.world.emit(Bark(n=2))
    sim.step()
    assert (barks(ann), barks(bob)) == ([1, 2], [2])


def test_a_commands_events_have_come_by_the_time_of_its_reply():
    game = hero_game()
    game.on_command(Ask)(lambda world, session, ask: world.emit(Bark(n=ask.n), to=session))
    sim = ow.Simulation(game)
    ann = sim.join()
    reply = ann.command(Ask(n=3))
    sim.step()
    assert (reply.done, barks(ann)) == (True, [3])


def test_twenty_thousand_events_arrive_in_one_tick(sim, ann):
    heard = []
    ann.on_event(lambda event: heard.append(event.n))
    for n in range(20_000):
        sim.world.emit(Bark(n=n))
    sim.step()
    assert heard == list(range(20_000))


def test_the_servers_own_handlers_hear_an_event_whoever_it_is_for():
    game, heard = hero_game(), []
    game.on_event(Bark)(lambda world, event: heard.append(("first", event.n)))
    game.on_event(Bark)(lambda world, event: heard.append(("second", event.n)))
    sim = ow.Simulation(game)
    sim.world.emit(Bark(n=4), to=[])
    sim.step()
    assert heard == [("first", 4), ("second", 4)]


def test_an_undeclared_event_says_where_to_declare_it(sim):
    for name in ("Howl", "Bark"):
        with pytest.raises(ow.DeclarationError, match=rf"{name} is not declared.*Game\(events="):
            sim.world.emit(type(name, (ow.Event,), {})())


def test_an_emit_that_fails_sends_nothing(sim, ann):
    with pytest.raises(TypeError, match="instance"):
        sim.world.emit(Bark)
    with pytest.raises(TypeError, match="to takes a Session, not 'ann'"):
        sim.world.emit(Bark(), to="ann")
    with pytest.raises(TypeError, match="near takes"):
        sim.world.emit(Bark(), near=ann.session)
    sim.step()
    assert barks(ann) == []
