import pytest
from smallgames import Ask, Dog, Health, Hurt, empty_world, hero_game, small_game

import overworld as ow


def hurt(world, entity, message):
    entity.node(Health).points -= message.points


def test_a_message_is_handled_after_its_sender_returns_and_before_the_next_system():
    game, seen = small_game(), []
    game.on_message(Hurt)(hurt)

    @game.system(ow.Phase.LATE)
    def bite(world, dt_s):
        world.send(dog, Hurt(points=10))
        seen.append(dog.vigour.points)

    game.system(ow.Phase.LATE)(lambda world, dt_s: seen.append(dog.vigour.points))
    sim = ow.Simulation(game)
    dog = sim.world.spawn(Dog)
    sim.step()
    assert seen == [100, 90]


def test_a_command_sees_what_the_messages_of_the_one_before_it_did():
    game = hero_game()
    game.on_message(Hurt)(hurt)

    @game.on_command(Ask)
    def bleed(world, session, command):
        world.send(session.avatar, Hurt(points=10))
        return session.avatar.health.points

    sim = ow.Simulation(game)
    ann = sim.join()
    replies = [ann.command(Ask()) for _ in range(3)]
    sim.step()
    assert [reply.result() for reply in replies] == [100, 90, 80]


def test_messages_keep_their_order_and_no_handler_is_re_entered():
    game, log = small_game(), []

    @game.on_message(Hurt)
    def echo(world, entity, message):
        if message.points < 10:
            world.send(entity, Hurt(points=message.points * 10))
        log.append(message.points)

    sim = ow.Simulation(game)
    dog = sim.world.spawn(Dog)
    sim.world.send(dog, Hurt(points=1))
    sim.world.send(dog, Hurt(points=2))
    sim.step()
    assert log == [1, 2, 10, 20]


def test_a_message_to_an_entity_that_has_gone_is_dropped():
    game, killed = small_game(), []

    @game.on_message(Hurt)
    def kill(world, entity, message):
        killed.append(entity)
        world.despawn(entity)

    sim = ow.Simulation(game)
    dog = sim.world.spawn(Dog)
    for _ in range(2):
        sim.world.send(dog, Hurt())
        sim.world.send(dog, Hurt())
        sim.step()
    assert killed == [dog]


def test_a_message_that_nothing_handles_is_refused():
    world = empty_world()
    with pytest.raises(ow.DeclarationError, match=r"on_message\(Hurt\)"):
        world.send(world.spawn(Dog), Hurt())
    with pytest.raises(TypeError, match=r"ow\.Message"):
        world.send(world.spawn(Dog), Ask())
