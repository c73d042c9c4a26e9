import pytest
from smallgames import Hero, empty_world, small_game

import overworld as ow


class Secret(ow.Node, audience=ow.Audience.SERVER):
    answer = ow.Int(0, 100, default=42)


class Match(ow.Node):
    round = ow.Int(0, 100, default=1)
    leader = ow.Ref()
    secret = Secret()


@pytest.mark.parametrize("schema_only", [False, True])
def test_state_reaches_every_client_and_is_read_only_there(schema_only):
    sim = ow.Simulation(small_game(state=Match))
    ann = sim.join(schema_only=schema_only)
    sim.step()
    sim.world.state.round += 1
    sim.step()
    assert ann.world.state.round == 2
    assert ann.world.state.secret is None
    with pytest.raises(ow.NotAuthority):
        ann.world.state.round = 3


def test_state_is_there_for_the_start_hook_and_is_no_entity():
    game = small_game(state=Match)
    game.on_start(lambda world: setattr(world.state, "leader", world.spawn(Hero)))
    world = ow.Simulation(game).world
    assert world.state.leader == world.all(Hero)[0]
    assert world.entity_count == 1
    assert world.having(Match) == []


def test_worlds_of_one_game_share_neither_state_nor_resources():
    game = small_game(state=Match)
    first, second = ow.Simulation(game).world, ow.Simulation(game).world
    first.state.round = 9
    first.resource(list).append("mine")
    assert (first.state.round, first.resource(list)) == (9, ["mine"])
    assert (second.state.round, second.resource(list)) == (1, [])


def test_what_holds_the_state_cannot_be_found_by_id_or_despawned():
    world = ow.Simulation(small_game(state=Match)).world
    assert world.get(1) is None
    with pytest.raises(ValueError, match=r"world\.state"):
        world.despawn(world.all("$state"))


def test_a_game_without_state_says_how_to_get_some():
    with pytest.raises(LookupError, match=r"Game\(state="):
        _ = empty_world().state
