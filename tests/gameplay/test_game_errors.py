"""On a server, an exception in the game's code is logged, and the world goes on."""

import numpy as np
import pytest
from smallgames import small_game, steps

import overworld as ow


def logging_simulation(game):
    sim = ow.Simulation(game)
    sim._hosted.engine.guard.on_error = None
    return sim


def test_a_failing_system_is_logged_once_with_its_traceback_and_then_every_ten_seconds(caplog):
    game, ticks = small_game(), []

    @game.system(ow.Phase.SENSE)
    def divide(world, dt_s):
        return 1 / 0

    game.system(ow.Phase.LATE)(lambda world, dt_s: ticks.append(world.tick))
    sim = logging_simulation(game)
    sim.run(seconds=15)

    first, second = caplog.records
    assert first.message == "divide failed in world 'default'"
    assert "return 1 / 0" in caplog.text
    assert "199 more" in second.message
    assert len(ticks) == sim.counters["game_errors"] == 300


def test_one_error_does_not_silence_a_different_one(caplog):
    game = small_game()
    game.system(ow.Phase.SENSE)(lambda world, dt_s: 1 / 0 if world.tick % 2 else {}[0])
    steps(logging_simulation(game), 10)
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError, KeyError]


def test_a_player_whose_join_hook_fails_is_turned_away_without_the_details(caplog):
    game = small_game()
    game.on_join(lambda world, session: {}["password"])
    with pytest.raises(ow.Disconnected, match="the server's log says why") as raised:
        logging_simulation(game).join()
    assert "password" in caplog.text
    assert "password" not in raised.value.reason


@pytest.mark.parametrize(("answer", "is_granted"), [(np.True_, True), (np.False_, False)])
def test_a_hook_may_answer_with_numpys_truth_and_with_nothing_else(answer, is_granted):
    class Cart(ow.Entity, migration=ow.Migration.ON_REQUEST):
        transform = ow.Transform()

    def ask(answer):
        game = ow.Game("carts", entities=[Cart])
        game.on_join(lambda world, session: world.spawn(Cart, controller=session))
        game.on_authority_request(lambda world, session, entity: answer)
        sim = ow.Simulation(game)
        ann = sim.join(takes_authority=True)
        sim.step()
        ann.request_authority(ann.me)
        sim.run(seconds=1)
        return ann.me.is_authority

    assert ask(answer) == is_granted
    with pytest.raises(TypeError, match="must return True or False, not 'yes'"):
        ask("yes")
