import pytest

import overworld as ow
from overworld.kits.damage import Damage, Health, hurt
from overworld.kits.people import Scenarios, UseScenario, Visitor
from overworld.kits.sky import Sky
from overworld.kits.terrain import Terrain, sketch

TABLE = [("cards", 200 + n, 200, 0, 1) for n in range(3)]
LAND = sketch(256, points=[("sit", 126, 50, 1.5), ("door", 120, 50), *TABLE])


class Idler(ow.Entity, migration=ow.Migration.NEAREST):
    transform = ow.Transform()
    visitor = Visitor()
    health = Health()
    tasks = ow.Tasks()


def park(save=None, hour=12, every_s=1e9):
    game = ow.Game("park", entities=[Idler], size_m=256)
    for kit in (Terrain(LAND), Sky(speed=0, hour=hour), Damage()):
        game.use(kit)
    scenarios = game.use(Scenarios(every_s=every_s))
    sim = ow.Simulation(game, save=save)
    Sky.of(sim.world).set_weather("clear")
    return sim, scenarios


def test_one_of_many_takes_the_bench_across_a_tiles_edge_and_leaves_in_time():
    sim, scenarios = park()
    first, second = sim.world.spawn_many(Idler, 2, at=(131, 50))
    assert [scenarios.offer(sim.world, it) for it in (first, second)] == [True, False]
    sim.run(5)
    assert (first.visitor.doing, first.transform.heading) == ("sitting", 1.5)
    assert first.transform.x == pytest.approx(126, abs=0.31)
    sim.run(75)
    assert (first.visitor.doing, scenarios.holders(sim.world)) == ("", {})


def test_idle_people_find_points_by_themselves():
    sim, _ = park(every_s=2)
    idler = sim.world.spawn(Idler, at=(124, 50))
    sim.run(15)
    assert idler.visitor.doing == "sitting"


ENDINGS = {
    "despawned": lambda world, it: world.despawn(it),
    "stored": lambda world, it: world.store(it),
    "killed": lambda world, it: hurt(world, it, 1000),
    "frightened": lambda world, it: it.tasks.start(ow.Flee((0, 0), beyond_m=500)),
    "replaced": lambda world, it: it.tasks.start(ow.Wait(99), channel="movement", priority=8),
}


@pytest.mark.parametrize("is_lent", [False, True])
@pytest.mark.parametrize("after_s", [0.1, 6])
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_reservation_is_freed_however_its_holder_ends(ending, after_s, is_lent):
    sim, scenarios = park()
    sim.join(takes_authority=is_lent).session.viewpoint = (120, 50)
    holder, waiting = sim.world.spawn_many(Idler, 2, at=(123, 50))
    sim.run(1)
    assert holder.is_authority != is_lent
    assert scenarios.offer(sim.world, holder)
    assert not scenarios.offer(sim.world, waiting)
    sim.run(after_s)
    assert not scenarios.offer(sim.world, waiting)
    ENDINGS[ending](sim.world, holder)
    sim.run(0.2)
    assert scenarios.offer(sim.world, waiting)


def test_cards_take_a_group_which_others_join_and_which_leaves_together():
    sim, scenarios = park()
    first = sim.world.spawn(Idler, at=(195, 200))
    assert not scenarios.offer(sim.world, first)
    second = sim.world.spawn(Idler, at=(210, 200))
    assert scenarios.offer(sim.world, first)
    sim.run(10)
    third, fourth = sim.world.spawn_many(Idler, 2, at=(202, 203))
    assert [scenarios.offer(sim.world, it) for it in (third, fourth)] == [True, False]
    sim.run(3)
    group = first, second, third
    assert {it.visitor.doing for it in group} == {"playing cards"}
    assert len({it.tasks.find(UseScenario).until_s for it in group}) == 1


def test_nobody_sits_out_at_night_or_in_a_storm():
    for hour, weather in ((3, "clear"), (12, "storm")):
        sim, scenarios = park(hour=hour)
        Sky.of(sim.world).set_weather(weather)
        assert not scenarios.offer(sim.world, sim.world.spawn(Idler, at=(123, 50)))


def test_a_reservation_outlives_a_save(tmp_path):
    sim, scenarios = park(tmp_path / "park.db")
    scenarios.offer(sim.world, holder := sim.world.spawn(Idler, at=(110, 50)))
    sim.run(1)
    sim.stop()
    sim, scenarios = park(tmp_path / "park.db")
    assert not scenarios.offer(sim.world, sim.world.spawn(Idler, at=(125, 50)))
    sim.run(12)
    assert sim.world.get(holder.id).visitor.doing == "sitting"
    sim.stop()


def test_a_bad_table_is_refused_with_its_line(tmp_path):
    (tmp_path / "bad.toml").write_text('[sit]\ndoing = "sitting"\nseconds = [9, 1]\n')
    with pytest.raises(ow.DataError, match=r"bad.toml\D*3\b.*shortest stay"):
        Scenarios(tmp_path / "bad.toml")
