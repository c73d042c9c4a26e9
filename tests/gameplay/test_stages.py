import pytest
from smallgames import Ask, Bark, barks, hero_game, small_game, steps

import overworld as ow


def loading_game():
    game = hero_game()

    @game.on_start
    def hold(world):
        world.stage = ow.Stage.LOADING

    return game


def test_the_stage_picks_which_systems_run():
    game, ran = loading_game(), []
    for stage in ow.Stage:
        game.system(ow.Phase.LATE, stages=stage)(lambda world, dt_s, s=stage: ran.append(s))
    sim = ow.Simulation(game)
    for stage in ow.Stage:
        sim.world.stage = stage
        sim.step()
    steps(sim, 3)
    assert ran == list(ow.Stage)


def test_a_system_can_name_several_stages_and_otherwise_needs_a_running_world():
    game, ran = small_game(), []
    both = (stage for stage in (ow.Stage.RUNNING, ow.Stage.PAUSED))
    game.system(ow.Phase.LATE, stages=both)(lambda world, dt_s: ran.append("both"))
    game.system(ow.Phase.LATE)(lambda world, dt_s: ran.append("plain"))
    sim = ow.Simulation(game)
    sim.step()
    sim.world.stage = ow.Stage.PAUSED
    sim.step()
    assert ran == ["both", "plain", "both"]


def test_a_change_of_stage_waits_for_the_next_tick():
    game, ran = small_game(), []
    game.system(ow.Phase.INPUT)(lambda world, dt_s: setattr(world, "stage", ow.Stage.PAUSED))
    game.system(ow.Phase.LATE)(lambda world, dt_s: ran.append(world.tick))
    steps(ow.Simulation(game), 3)
    assert ran == [1]


def test_players_wait_for_as_long_as_the_world_loads():
    sim = ow.Simulation(loading_game())
    ann = sim.join("ann")
    sim.run(seconds=30)
    assert sim.world.sessions == []
    assert not ann.connected

    sim.world.stage = ow.Stage.RUNNING
    bob = sim.join("bob")
    assert sim.world.sessions == [ann.session, bob.session]
    sim.step()
    assert ann.me is not None


def test_a_pause_stops_game_time_and_timers_but_not_commands():
    game, fired = small_game(), []
    game.on_event(Bark)(lambda world, event: fired.append(world.time_s))
    game.on_command(Ask)(lambda world, session, command: setattr(world, "stage", ow.Stage.RUNNING))
    sim = ow.Simulation(game)
    sim.world.set_timer(Bark(), after_s=1)
    sim.run(seconds=0.5)
    sim.world.stage = ow.Stage.PAUSED
    ann = sim.join()
    sim.run(seconds=5)
    assert (sim.world.time_s, sim.world.tick, fired) == (0.5, 110, [])

    ann.command(Ask())
    sim.run(seconds=1)
    assert fired == [1.0]


def test_a_world_that_stops_itself_has_one_last_tick_and_then_sees_everyone_off():
    game, stopped = hero_game(), []
    game.system(ow.Phase.LATE)(lambda world, dt_s: setattr(world, "stage", ow.Stage.STOPPING))
    game.system(ow.Phase.LATE, stages=ow.Stage.STOPPING)(lambda world, dt_s: world.emit(Bark(n=9)))
    game.on_stop(stopped.append)
    sim = ow.Simulation(game)
    ann = sim.join()
    steps(sim, 3)

    assert barks(ann) == [9]
    assert ann.close_reason == "the world has stopped"
    assert stopped == [sim.world]
    with pytest.raises(ow.Disconnected):
        sim.join()


def test_there_is_no_way_back_from_stopping():
    world = ow.Simulation(small_game()).world
    with pytest.raises(TypeError, match=r"ow\.Stage"):
        world.stage = "paused"
    world.stage = ow.Stage.STOPPING
    with pytest.raises(ValueError, match="stopping cannot become running"):
        world.stage = ow.Stage.RUNNING
