import numpy as np
import pytest

import overworld as ow
from benchmarks.traffic import GRIDLOCK_S, Checker, grid_town, judged
from overworld.kits.physics import Body, Character
from overworld.kits.sky import Sky
from overworld.kits.terrain import Road, Terrain, sketch
from overworld.kits.traffic import Traffic, TrafficLight
from overworld.kits.vehicles import Drive, Rider, Vehicle, Vehicles
from overworld.measuring import metrics_of

CROSS = [Road([(20, 190), (360, 190)], width_m=12), Road([(190, 20), (190, 360)])]
LAND = sketch(384, roads=CROSS, points=[("park", x, 185.1) for x in range(40, 340, 30)])
LANE_Y = 188.25


class Person(ow.Entity):
    transform = ow.Transform()
    body = Body()
    character = Character()
    rider = Rider()


def town(*kits, view_m=50, save=None, land=LAND, **tunables):
    game = ow.Game("town", entities=[Person], size_m=384, view_m=view_m)
    for kit in (Terrain(land), *kits):
        game.use(kit)
    game.need(Traffic)
    game.on_join(lambda world, session: world.spawn(Person, at=(200, 200), controller=session))
    return ow.Simulation(game, tunables=tunables, save=save)


def places(world):
    cars = world.all(Vehicle)
    return dict(zip(cars.ids.tolist(), cars.transform.x + 1j * cars.transform.y, strict=True))


def test_a_slice_of_the_benchmark_has_no_red_light_run_no_gridlock_and_no_collision():
    sim = grid_town(4, 55)
    checker = judged(sim, GRIDLOCK_S + 5)
    assert len(sim.world.all(Vehicle)) == 55
    assert checker.driven_m > 15_000
    assert 0.25 < checker.physical_m / checker.driven_m < 0.75
    assert checker.longest_step_m < 1.75  # so none jumped, though many became bodies or dummies
    assert checker.lights_passed > 50
    assert (checker.red_lights_run, checker.collisions, checker.vanished) == (0, [], 0)
    assert checker.longest_stop_s < GRIDLOCK_S


def test_the_checker_sees_a_red_light_run_and_a_collision():
    sim = town(traffic_cars=0, parked_cars=0)
    fleet, lights = Vehicles.of(sim.world), sim.world.all(TrafficLight)
    line = lights[lights.signal.color == "red"][0].transform
    way = np.array([np.cos(line.heading), np.sin(line.heading)])
    victim = fleet.spawn("van", (line.x, line.y) + 8 * way, line.heading)
    rogue = fleet.spawn("sedan", (line.x, line.y) - 8 * way, line.heading, speed_m_s=8)
    rogue.tasks.start(Drive("chase", victim))
    checker = judged(sim, 2.5)
    assert checker.red_lights_run == 1
    assert checker.collisions


@pytest.mark.parametrize("takes_authority", [False, True])
def test_cars_come_and_go_only_out_of_sight_and_keep_the_rules_wherever_they_run(takes_authority):
    sim = town(traffic_per_player=0, parked_cars=0)
    link = ow.Link(latency_ms=60)
    ann, checker = sim.join("ann", takes_authority=takes_authority, link=link), Checker(sim.world)
    before, changes, lent = {}, [], 0
    for step in range(260):
        if step == 40:  # she is no newcomer now
            sim.tune({"traffic_per_player": 10})
        if step == 220:
            assert len(before) == 10
            assert len(ann.world.all(Vehicle)) >= 3
            sim.tune({"traffic_per_player": 0})
        sim.run(seconds=0.1)
        checker.look()
        now = places(sim.world)
        changes += [(before | now)[it] for it in before.keys() ^ now.keys()]
        before, lent = now, lent + np.count_nonzero(sim.world.all(Vehicle).authority_id)
    assert len(changes) > 10
    assert min(abs(np.array(changes) - (200 + 200j))) > 55
    assert (lent > 0) == takes_authority
    assert checker.lights_passed > 2
    assert (checker.red_lights_run, checker.collisions) == (0, [])
    assert "writes_refused" not in sim.counters


def test_a_newcomer_finds_cars_in_sight_but_none_appears_where_an_earlier_player_looks():
    sim = town(Traffic(cars=0, margin_m=20), traffic_per_player=8, parked_cars=0)
    sim.join("ann")
    sim.run(seconds=3.5)
    assert not places(sim.world)
    bob = sim.join("bob").session.avatar.transform
    sim.tune({"traffic_cars": 500})
    bob.x, bob.y = 100, 200
    first = {}
    for _ in range(12):
        sim.step()
        first = places(sim.world) | first
    to_ann, to_bob = (abs(np.array([*first.values()]) - at) for at in (200 + 200j, 100 + 200j))
    assert to_ann.min() > 55
    assert 19 < to_bob.min() < 50


def test_there_are_fewer_cars_at_night():
    sim = town(Sky(speed=0, hour=3), traffic_per_player=12, parked_cars=0)
    sim.join()
    sim.run(seconds=2)
    assert len(places(sim.world)) == 3


@pytest.mark.parametrize("what", ["person", "van"])
def test_a_car_stops_for_what_is_in_its_lane_and_then_goes_round(what):
    sim = town(traffic_cars=0, parked_cars=0)
    fleet, at = Vehicles.of(sim.world), (90, LANE_Y)
    thing = sim.world.spawn(Person, at=at) if what == "person" else fleet.spawn(what, at)
    car = fleet.spawn("sedan", (55, LANE_Y), speed_m_s=13)
    car.tasks.start(Drive("cruise"))
    sim.run(seconds=7)
    assert 75 < car.transform.x < 86
    assert abs(car.body.vx) < 0.3
    sim.run(seconds=12)
    assert car.transform.x > 105
    assert car.transform.y == pytest.approx(LANE_Y, abs=0.5)
    assert (thing.transform.x, thing.transform.y) == at


def test_a_car_that_is_jammed_for_long_is_taken_away_but_not_in_sight():
    sim = town(traffic_cars=2, parked_cars=0)
    fleet, cars = Vehicles.of(sim.world), []
    for x in (160, 90):
        fleet.spawn("truck", (x + 10, LANE_Y), np.pi / 2)
        cars.append(
            fleet.spawn("sedan", (x, LANE_Y), origin="ambient", presence={"clean_up": False})
        )
        cars[-1].tasks.start(Drive("cruise"))
    sim.join()
    sim.run(seconds=4)
    for car in cars:
        car.helm.waited_s = 70
    sim.run(seconds=4)
    assert [car.alive for car in cars] == [True, True]
    sim.run(seconds=2)
    assert [car.alive for car in cars] == [True, False]
    assert metrics_of(sim.world, pytest.fail)["traffic_jams_cleared"] == 1


def test_a_side_road_gives_way():
    tee = sketch(384, roads=[Road([(20, 190), (360, 190)]), Road([(190, 20), (190, 190)])])
    sim = town(land=tee, traffic_cars=0)
    fleet = Vehicles.of(sim.world)
    main = fleet.spawn("sedan", (130, LANE_Y), speed_m_s=13)
    side = fleet.spawn("sedan", (191.75, 176), np.pi / 2)
    for car in (main, side):
        car.tasks.start(Drive("go_to", (330, LANE_Y)))
    sim.run(seconds=4.5)
    assert (main.body.vx > 12, side.transform.y < 181) == (True, True)
    sim.run(seconds=7)
    assert main.transform.x > side.transform.x > 200


def test_the_parked_cars_near_a_newcomer_are_there_at_once():
    sim = town(Traffic(parked_share=1), traffic_cars=0)
    sim.join()
    sim.step()
    first = places(sim.world)
    sim.run(seconds=4)
    later = [at for car, at in places(sim.world).items() if car not in first]
    assert len(first) >= 3
    assert all(abs(at - complex(200, 200)) > 50 for at in later)


def test_parked_cars_stand_on_park_points_and_are_not_doubled_by_a_load(tmp_path):
    found = []
    for _ in range(2):
        sim = town(Traffic(parked_share=1), save=tmp_path / "save", traffic_cars=0)
        sim.join()
        sim.run(seconds=1.5)
        found.append(places(sim.world))
        assert len(sim.world.all(TrafficLight)) == 4
        if len(found) == 2:
            sim.world.all(Person)[0].transform.y = 380
            sim.run(seconds=0.5)
            assert not places(sim.world)
        sim.stop()
    assert found[0] == found[1]
    assert sorted(round(it.real) for it in found[0].values()) == [130, 160, 190, 220, 250, 280]


def test_the_driver_of_a_car_that_is_taken_gets_out():
    sim = town(Traffic(driver=lambda world, at: world.spawn(Person, at=at)), parked_cars=0)
    sim.join()
    sim.run(seconds=0.5)
    fleet, thief = Vehicles.of(sim.world), sim.world.all(Person)[0]
    car = sim.world.all(Vehicle)[0]
    assert not fleet.enter(thief, car)
    assert fleet.enter(thief, car, force=True)
    sim.run(seconds=0.1)
    assert len(sim.world.within(Person, of=car, radius_m=4)) == 2
    assert (car.body.mode, car.chassis.owner) == ("dynamic", thief)


def test_bad_settings_are_refused():
    with pytest.raises(ow.DeclarationError, match="model of car 'boat'"):
        town(Traffic(models={"boat": 1}))
    with pytest.raises(ow.DeclarationError, match="an hour is a number from 0 to 24"):
        Traffic(hours={25: 1})
