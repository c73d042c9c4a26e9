import pytest
from smallgames import Ask, Bark, Hero, Hurt, small_game

import overworld as ow


@pytest.mark.parametrize(
    "options",
    [
        {"tick_hz": 0},
        {"tick_hz": 241},
        {"size_m": (1, 2, 3)},
        {"size_m": float("nan")},
        {"view_m": "far"},
        {"leave_ratio": 0.5},
        {"budget_bytes_per_s": -1},
        {"entities": [Bark]},
        {"events": [Hero]},
        {"input": Ask},
        {"state": Hero},
        {"tunables": dict},
    ],
    ids=str,
)
def test_a_bad_option_of_a_game_is_named(options):
    with pytest.raises(ow.DeclarationError, match=next(iter(options))):
        ow.Game("bad", **options)


def test_a_world_can_be_oblong():
    world = ow.Simulation(small_game(size_m=(200, 50))).world
    hero = world.spawn(Hero, at=(999, 999))
    assert world.size_m == (hero.transform.x, hero.transform.y) == (200, 50)


def test_a_handler_with_the_wrong_parameters_is_told_the_right_ones():
    game = small_game()
    with pytest.raises(ow.DeclarationError, match=r"\(world, session\)"):
        game.on_join(lambda world: None)
    with pytest.raises(ow.DeclarationError, match=r"\(world, dt_s\)"):
        game.system(ow.Phase.LATE)(lambda world: None)
    with pytest.raises(ow.DeclarationError, match=r"\(world, entity, message\)"):
        game.on_message(Hurt)(lambda world, message: None)


def test_a_handler_whose_body_would_never_run_is_refused():
    async def waits(world): ...

    def yields(world):
        yield

    with pytest.raises(ow.DeclarationError, match="waits cannot be async"):
        small_game().on_start(waits)
    with pytest.raises(ow.DeclarationError, match="yields cannot yield"):
        small_game().on_start(yields)


def test_a_decorator_without_its_argument_is_refused():
    game = small_game()
    for decorator in (game.system, game.on_command, game.on_event, game.on_message):
        with pytest.raises(ow.DeclarationError):
            decorator(lambda world, dt_s: None)


def test_a_command_has_one_handler():
    game = small_game()

    @game.on_command(Ask)
    def first(world, session, command): ...

    with pytest.raises(ow.DeclarationError, match="Ask has a handler already: first"):
        game.on_command(Ask)(lambda world, session, command: None)


def test_two_types_cannot_share_a_name():
    game = ow.Game("twins", entities=[Hero, type("Hero", (ow.Entity,), {})])
    with pytest.raises(ow.DeclarationError, match="named Hero"):
        ow.Simulation(game)
