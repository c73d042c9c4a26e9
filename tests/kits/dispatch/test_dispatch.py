import math

import pytest

import overworld as ow
from overworld.kits.damage import hurt
from overworld.kits.dispatch import Dispatch, Responder, attend
from overworld.kits.terrain import Road, Terrain, sketch
from overworld.kits.vehicles import Vehicle

BRIGADE = """
budget = 4
every_s = 0.5

[units.engine]
role = "douse"
vehicle = "fire_engine"
crew = 2

[units.warden]
comes = "foot"
districts = ["docks"]

[[levels]]
engine = 1
warden = 1

[[levels]]
engine = 4
"""
LAND = sketch(
    512,
    roads=[Road([(15, 250), (500, 250)]), Road([(250, 15), (250, 500)])],
    districts=["town", "docks"],
    district=lambda x, y: x > 400,
)


@pytest.fixture
def city(tmp_path):
    def make(table=BRIGADE, save=None):
        def douse(world, unit, fire):
            attend(world, unit, fire)
            for it in unit.crew if "flames" in fire.notes else ():
                at = it.transform.x, it.transform.y
                fire.notes["flames"] -= math.dist(at, (fire.x, fire.y)) < 6
            if fire.notes.get("flames", 1) <= 0:
                brigade.close(world, fire)

        (tmp_path / "brigade.toml").write_text(table)
        game = ow.Game("city", size_m=512, view_m=60)
        game.use(Terrain(LAND))
        brigade = game.use(Dispatch("fire", tmp_path / "brigade.toml", roles={"douse": douse}))
        return ow.Simulation(game, save=save), brigade

    return make


def test_a_fire_brigade_comes_from_out_of_sight_puts_the_fire_out_and_is_released(city):
    sim, brigade = city()
    ann = sim.join()
    ann.session.viewpoint = (300, 262)
    sim.step()
    fire = brigade.report(sim.world, (300, 262))
    fire.notes["flames"] = 10
    sim.run(0.6)
    (unit,) = fire.units
    assert (len(unit.crew), len(ann.world.all(Vehicle))) == (2, 0)
    while brigade.incidents(sim.world):
        sim.run(1)
        assert sim.world.time_s < 45
    assert len(ann.world.all(Responder)) == 2
    assert {it.presence.origin for it in (*unit.crew, *unit.vehicles)} == {"ambient"}
    ann.close()
    sim.run(14)
    assert len(sim.world.all(Responder)) == len(sim.world.all(Vehicle)) == 0


def test_incidents_share_the_budget_and_the_latest_wait_in_the_queue(city):
    sim, brigade = city()
    first = brigade.report(sim.world, (100, 255), level=2)
    sim.run(3)
    assert len(first.units) == 4
    small = brigade.report(sim.world, (255, 100))
    sim.run(2)
    assert (len(first.units), len(small.units)) == (3, 1)
    rest = [brigade.report(sim.world, (255, y)) for y in (200, 300, 400)]
    sim.run(2)
    assert [len(it.units) for it in (first, small, *rest)] == [1, 1, 1, 1, 0]
    brigade.close(sim.world, first)
    sim.run(2)
    assert len(rest[-1].units) == 1


def test_a_unit_answers_only_in_its_districts_and_a_lost_one_is_replaced(city):
    sim, brigade = city()
    town, docks = (brigade.report(sim.world, (x, 255)) for x in (100, 450))
    sim.run(2)
    kinds = [[unit.kind for unit in it.units] for it in (town, docks)]
    assert kinds == [["engine"], ["engine", "warden"]]
    (lost,) = town.units
    for member in lost.crew:
        hurt(sim.world, member, 1000)
    sim.run(2)
    assert len(town.units) == 1
    assert town.units[0] is not lost


def test_an_incident_and_its_units_go_on_after_a_load(city, tmp_path):
    sim, brigade = city(save=tmp_path / "city.db")
    brigade.report(sim.world, (300, 262)).notes["flames"] = 4
    sim.run(2)
    sim.stop()
    sim, brigade = city(save=tmp_path / "city.db")
    (fire,) = brigade.incidents(sim.world)
    (unit,) = fire.units
    sim.run(1)
    assert (fire.units, len(sim.world.all(Vehicle))) == ([unit], 1)
    while brigade.incidents(sim.world):
        sim.run(1)
        assert sim.world.time_s < 60
    sim.stop()


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ('"fire_engine"', '"fire_engin"', 7, "Did you mean 'fire_engine'"),
        ('"douse"', '"dowse"', 6, "Did you mean 'douse'"),
        ("crew = 2", "crew = 9", 8, "only 4 seats"),
        ("crew = 2", 'weapon = "hose"', 8, "no weapon 'hose'"),
        ('"docks"', '"dock"', 12, "Did you mean 'docks'"),
        ("engine = 4", "engin = 4", 19, "Did you mean 'engine'"),
        ("budget = 4", "budget = -4", 2, "cannot be -4"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(city, old, new, line, cause):
    with pytest.raises(ow.DataError, match=rf"brigade.toml\D*{line}\b.*{cause}"):
        city(BRIGADE.replace(old, new))
