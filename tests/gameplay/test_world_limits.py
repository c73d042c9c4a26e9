import pytest
from smallgames import Bark, Dog, Health, Hurt, Rock, barks, hero_game, small_game, steps

import overworld as ow


def limited(game=None, **limits):
    return ow.Simulation(game or small_game(), limits=ow.Limits(**limits))


def listening_game():
    game = small_game()
    game.on_event(Bark)(lambda world, event: None)
    game.on_message(Hurt)(lambda world, entity, message: None)
    return game


@pytest.mark.parametrize("state", [None, Health])
def test_entities_are_limited_however_they_are_made(state):
    sim = limited(small_game(state=state), entities=5)
    world = sim.world
    record = world.store(world.spawn(Dog))
    sim.step()
    with pytest.raises(ow.LimitExceeded, match="`entities`"):
        world.spawn_many(Rock, 10**12)
    rocks = world.spawn_many(Rock, 5)
    for make in (lambda: world.spawn(Rock), lambda: world.restore(record)):
        with pytest.raises(ow.LimitExceeded, match="`entities`"):
            make()
    world.despawn(rocks[0])
    sim.step()
    world.restore(record)
    assert world.entity_count == 5


@pytest.mark.parametrize(
    ("limit", "use"),
    [
        ("timers", lambda world: world.set_timer(Bark(), after_s=0.1)),
        ("jobs", lambda world: world.submit(list)),
        ("queued_messages", lambda world: world.send(world.spawn(Dog), Hurt())),
        ("events_per_tick", lambda world: world.emit(Bark())),
    ],
)
def test_a_limit_names_itself_and_has_room_again_once_the_work_is_done(limit, use):
    sim = limited(listening_game(), **{limit: 3})
    for _ in range(2):
        for _ in range(3):
            use(sim.world)
        with pytest.raises(ow.LimitExceeded, match=f"`{limit}`"):
            use(sim.world)
        steps(sim, 2)


def test_an_event_that_the_servers_handlers_have_no_room_for_reaches_no_client():
    sim = limited(listening_game(), queued_messages=1)
    ann = sim.join()
    sim.world.emit(Bark(n=1))
    with pytest.raises(ow.LimitExceeded):
        sim.world.emit(Bark(n=2))
    sim.step()
    assert barks(ann) == [1]


def test_messages_that_never_end_are_spread_over_ticks_with_a_warning(caplog):
    game, ticks = small_game(), []

    @game.on_message(Hurt)
    def forever(world, entity, message):
        ticks.append(world.tick)
        world.send(entity, message)

    sim = limited(game, queued_messages=3)
    sim.world.send(sim.world.spawn(Dog), Hurt())
    steps(sim, 2)
    assert ticks == [1, 1, 1, 2, 2, 2]
    assert "queued_messages" in caplog.text
    assert sim.counters["messages_postponed"] == 1


def test_players_who_waited_are_let_in_a_few_each_tick():
    sim = limited(joins_per_tick=2)
    sim.world.stage = ow.Stage.LOADING
    for _ in range(5):
        sim.join()
    sim.world.stage = ow.Stage.RUNNING
    counts = []
    for _ in range(3):
        sim.step()
        counts.append(len(sim.world.sessions))
    assert counts == [2, 4, 5]


def test_a_session_with_too_much_mail_is_dropped_alone():
    sim = limited(hero_game(), outbox_bytes=200)
    ann, bob = sim.join("ann"), sim.join("bob")
    for _ in range(50):
        sim.world.emit(Bark(), to=ann.session)
    steps(sim, 2)
    assert "200 bytes of events" in ann.close_reason
    assert sim.world.sessions == [bob.session]
