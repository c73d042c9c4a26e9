import pytest
from smallgames import Dog, Health, Hero, hero_game, small_game

import overworld as ow


class Cloud(ow.Entity):
    pass


class Coughed(ow.Event):
    pass


class PoisonSettings(ow.Tunables):
    poison = ow.Int(0, 100, default=1)


class Poison(ow.Kit):
    def install(self, game):
        game.declare(entities=[Cloud], events=[Coughed], tunables=PoisonSettings)
        game.on_start(lambda world: world.spawn(Cloud))
        game.system(ow.Phase.LATE)(self.seep)

    def seep(self, world, dt_s):
        for selection in world.having(Health):
            selection.node(Health).points -= world.tunables.poison
        world.emit(Coughed())


def test_a_kit_brings_its_own_declarations_and_works_on_the_games_types():
    game = hero_game(tunables=type("Own", (ow.Tunables,), {"dogs": ow.Int(0, 9)}))
    game.use(Poison())
    sim = ow.Simulation(game, tunables={"poison": 5, "dogs": 2})
    ann, dog = sim.join(schema_only=True), sim.world.spawn(Dog)
    sim.step()
    assert ann.me.health.points == dog.vigour.points == 95
    assert len(ann.world.all("Cloud")) == 1
    assert [event.type_name for event in ann.take_events()] == ["Coughed"]
    assert sim.world.tunables.dogs == 2


def test_a_game_can_order_its_system_against_a_kits():
    game, seen = small_game(), []
    kit = game.use(Poison())
    game.system(ow.Phase.LATE, before=kit.seep)(lambda world, dt_s: seen.append(hero.health.points))
    sim = ow.Simulation(game)
    hero = sim.world.spawn(Hero)
    sim.run(seconds=0.1)
    assert seen == [100, 99]


def test_a_tunable_that_a_game_and_its_kit_both_declare_is_refused():
    game = small_game(tunables=type("Own", (ow.Tunables,), {"poison": ow.Bool()}))
    game.use(Poison())
    with pytest.raises(ow.DeclarationError, match="Own and PoisonSettings"):
        ow.Simulation(game)


def test_use_takes_an_instance_of_a_kit_once():
    game = small_game()
    kit = game.use(Poison())
    with pytest.raises(ow.DeclarationError, match="installed already"):
        game.use(kit)
    with pytest.raises(ow.DeclarationError, match="an instance"):
        game.use(Poison)
    with pytest.raises(NotImplementedError, match="install"):
        game.use(ow.Kit())


class Base(ow.Kit):
    warm_ups = 0

    def install(self, game):
        pass

    def warm_up(self):
        self.warm_ups += 1


def test_a_needed_kit_is_installed_once_and_warmed_up_once():
    game = ow.Game("kits")
    assert game.kit(Base) is None
    base = game.need(Base)
    assert game.need(Base) is base is ow.Simulation(game).world.kit(Base)
    ow.Simulation(game)
    assert base.warm_ups == 1


def test_a_kit_that_comes_after_one_that_needed_it_is_told_to_move_up():
    game = ow.Game("kits")
    game.need(Base)
    with pytest.raises(ow.DeclarationError, match=r"move game.use\(Base"):
        game.use(Base())


def test_the_kit_that_needed_another_is_named():
    class Tower(ow.Kit):
        def install(self, game):
            game.need(Base)

    game = ow.Game("kits")
    game.use(Tower())
    with pytest.raises(ow.DeclarationError, match="Tower needed Base"):
        game.use(Base())
