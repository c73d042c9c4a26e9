import pytest
from smallgames import CENTRE, Hero, Hurt, Rock, hero_game, small_game

import overworld as ow


def test_hooks_run_in_the_order_of_a_worlds_life():
    game, log = small_game(), []
    game.on_start(lambda world: log.append(("start", world.tick)))
    game.on_join(lambda world, session: log.append(("join", session.name)))
    game.on_leave(lambda world, session: log.append(("leave", session.name)))
    game.on_stop(lambda world: log.append(("stop", len(world.sessions))))

    sim = ow.Simulation(game)
    ann, _ = sim.join("ann"), sim.join("bob")
    ann.close()
    sim.step()
    sim.stop()
    sim.stop()

    assert log == [
        ("start", 0),
        ("join", "ann"),
        ("join", "bob"),
        ("leave", "ann"),
        ("leave", "bob"),
        ("stop", 0),
    ]


def test_a_hook_sees_the_effect_of_the_messages_of_the_hook_before_it():
    game, seen = hero_game(), []

    @game.on_message(Hurt)
    def hurt(world, entity, message):
        entity.health.points -= message.points

    game.on_join(lambda world, session: world.send(session.avatar, Hurt(points=30)))
    game.on_join(lambda world, session: seen.append(session.avatar.health.points))
    ow.Simulation(game).join()
    assert seen == [70]


def test_the_avatar_is_still_there_in_the_leave_hook():
    game = hero_game()
    game.on_leave(lambda world, session: world.spawn(Rock, at=session.avatar))
    sim = ow.Simulation(game)
    ann, bob = sim.join("ann"), sim.join("bob")
    ann.close()
    sim.step()

    (grave,) = bob.world.all(Rock)
    assert (grave.transform.x, grave.transform.y) == CENTRE
    assert list(bob.world.all(Hero)) == [bob.me]


def test_a_world_whose_start_hook_fails_does_not_start():
    game = small_game()
    game.on_start(lambda world: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ow.Simulation(game)


def test_a_player_kicked_while_joining_sees_nothing_of_the_world():
    game = hero_game()
    game.on_join(lambda world, session: session.kick("members only"))
    sim = ow.Simulation(game)
    with pytest.raises(ow.Disconnected, match="members only"):
        sim.join()
    sim.step()
    assert sim.world.sessions == []
    assert sim.world.entity_count == 0
