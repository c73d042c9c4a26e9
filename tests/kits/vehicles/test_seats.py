import math

import pytest

import overworld as ow
from overworld.kits.damage import Died, Health, hurt
from overworld.kits.physics import Body, Character
from overworld.kits.senses import Disturbance
from overworld.kits.terrain import Road, Terrain, sketch
from overworld.kits.vehicles import Drive, GetIn, Rider, Vehicles

RING = [(30, 30), (220, 30), (220, 220), (30, 220), (30, 30)]
LAND = sketch(256, roads=[Road(RING)])


class Pad(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)
    use = ow.Bool()
    jump = ow.Bool()
    sprint = ow.Bool()


class Person(ow.Entity, migration=ow.Migration.NEAREST):
    transform = ow.Transform(max_speed_m_s=5)
    body = Body()
    character = Character()
    health = Health()
    rider = Rider()
    tasks = ow.Tasks()


class Player(Person, migration=ow.Migration.SERVER):
    pass


class Heard(list):
    pass


game = ow.Game("seats", entities=[Person, Player], input=Pad, size_m=256, view_m=300)
game.use(Terrain(LAND))
game.use(Vehicles())
game.on_join(lambda world, it: world.spawn(Player, at=(100, 98 + 4 * (it.id % 2)), controller=it))
for event_type in (Disturbance, Died):
    game.on_event(event_type)(lambda world, event: world.resource(Heard).append(event))


def start(**options):
    sim = ow.Simulation(game, **options)
    return sim, sim.world, Vehicles.of(sim.world)


def heard(world, kind):
    return [it.by for it in world.resource(Heard) if getattr(it, "kind", "death") == kind]


def seated(world, fleet, vehicle, seat=0):
    person = world.spawn(Person, at=vehicle)
    assert fleet.enter(person, vehicle, seat)
    return person


def apart_m(one, other):
    return math.hypot(one.transform.x - other.transform.x, one.transform.y - other.transform.y)


def test_of_two_players_who_press_at_once_one_drives_and_one_rides():
    sim, _, fleet = start()
    car, players = fleet.spawn("sedan", (100, 100)), [sim.join("ann"), sim.join("bob")]
    for player in players:
        player.set_input(use=True)
    sim.run(seconds=0.5)
    assert sorted(it.me.rider.seat for it in players) == [0, 1]
    assert car.controller == fleet.driver_of(car).controller
    driver = min(players, key=lambda it: it.me.rider.seat)
    driver.set_input(use=False)
    sim.step()
    driver.set_input(use=True)
    sim.run(seconds=0.5)
    assert (driver.me.rider.vehicle, car.controller, fleet.driver_of(car)) == (None, None, None)
    assert 1.2 < apart_m(driver.me, car) < 2


def test_of_two_who_walk_to_one_seat_one_gets_it():
    sim, world, fleet = start()
    car = fleet.spawn("sedan", (100, 100))
    tasks = [world.spawn(Person, at=(100, y)).tasks.start(GetIn(car)) for y in (94, 106)]
    sim.run(seconds=2)
    assert sorted((it.status, it.result) for it in tasks) == [("done", None), ("failed", "taken")]
    with pytest.raises(ValueError, match="a sedan has seats 0 to 3, not 4"):
        fleet.enter(fleet.driver_of(car), car, 4)


def test_it_is_theft_to_take_a_car_that_has_a_driver_or_another_owner():
    sim, world, fleet = start()
    owner, thief = world.spawn(Person, at=(90, 90)), world.spawn(Person, at=(95, 90))
    free, owned = fleet.spawn("van", (50, 50)), fleet.spawn("van", (70, 50), owner=owner)
    assert fleet.enter(owner, owned)
    assert fleet.enter(owner, free)
    assert not fleet.enter(thief, free)
    sim.step()
    assert heard(world, "theft") == []
    assert fleet.enter(thief, free, force=True)
    assert fleet.vehicle_of(owner) is None
    for _ in range(2):  # the second time, it is the thief's own
        assert fleet.enter(thief, owned)
        fleet.leave(thief)
    sim.step()
    assert heard(world, "theft") == [thief, thief]


@pytest.mark.parametrize("fate", ["leaves", "dies", "is despawned"])
def test_a_change_of_driver_resets_nothing(fate):
    sim, world, fleet = start()
    car = fleet.spawn("sedan", (50, 28.25), speed_m_s=10)
    first, second = seated(world, fleet, car), seated(world, fleet, car, 1)
    first.tasks.start(Drive("go_to", (110, 28)))
    sim.run(seconds=1)
    {"leaves": fleet.leave, "dies": lambda it: hurt(world, it, 1000)}.get(fate, world.despawn)(
        first
    )
    sim.run(seconds=2)
    assert (fleet.driver_of(car), car.chassis.driver, car.body.vx) == (None, None, 0)
    assert fleet.enter(second, car)
    sim.run(seconds=9)
    assert car.transform.x == pytest.approx(110, abs=4)


def test_riders_migrate_with_a_car_that_drives_on():
    sim, world, fleet = start()
    car = fleet.spawn("sedan", (50, 28.25), speed_m_s=12)
    riders = [seated(world, fleet, car, seat) for seat in range(3)]
    trip = riders[0].tasks.start(Drive("go_to", (222, 70)))
    holder = sim.join("ann", takes_authority=True, link=ow.Link(latency_ms=40))
    sim.run(seconds=9)
    assert {it.authority_id for it in (car, *riders)} == {holder.session_id}
    assert car.transform.x > 140
    assert fleet.leave(riders[2])
    assert fleet.enter(late := world.spawn(Person, at=(10, 10)), car, 2)
    sim.run(seconds=17)
    assert trip.status in ("done", "ended")
    assert (car.transform.x, car.transform.y) == pytest.approx((222, 70), abs=4)
    assert [apart_m(it, car) < 2 for it in (*riders, late)] == [True, True, False, True]
    assert "writes_refused" not in sim.counters


@pytest.mark.parametrize("model", ["sedan", "helicopter"])
def test_a_player_predicts_their_driving_with_no_correction(model):
    sim, _, fleet = start()
    vehicle = fleet.spawn(model, (100, 100))
    ann = sim.join("ann", predict=True, link=ow.Link(latency_ms=80, jitter_ms=20))
    sim.run(seconds=0.5)
    ann.set_input(use=True)
    sim.run(seconds=1)
    before, own = ann.corrections, ann.world.get(vehicle.id)
    for x, y, jump in [
        (0, 1, True),
        (0, 1, False),
        (0.6, 1, False),
        (-1, 0, False),
        (0, -1, False),
    ]:
        ann.set_input(x=x, y=y, jump=jump)
        sim.run(seconds=1)
        if x > 0:
            assert apart_m(own, vehicle) > 0.5  # she is ahead of the server
            assert vehicle.transform.heading < -0.2
        assert apart_m(ann.me, own) < 1.2
    assert ann.corrections == before
    assert (vehicle.transform.z > 3) == (model == "helicopter")


def test_a_driver_answers_for_their_car():
    sim, world, fleet = start()
    car, victim = fleet.spawn("sedan", (90, 100), speed_m_s=25), world.spawn(Person, at=(110, 100))
    driver = seated(world, fleet, car)
    driver.tasks.start(Drive("chase", victim))
    sim.run(seconds=2)
    assert heard(world, "death") == heard(world, "murder") == [driver]


def test_a_wreck_throws_out_its_riders_and_takes_no_more():
    sim, world, fleet = start()
    car, gunman = fleet.spawn("sedan", (100, 100)), world.spawn(Person, at=(90, 90))
    driver = seated(world, fleet, car)
    hurt(world, car, 1000, by=gunman, cause="shot")
    sim.run(seconds=0.2)
    assert (fleet.vehicle_of(driver), driver.health.points) == (None, 20)
    assert (heard(world, "explosion"), heard(world, "murder")) == ([gunman], [])
    assert not fleet.enter(gunman, car)


def test_the_rider_of_a_despawned_car_is_back_on_foot():
    sim, world, fleet = start()
    driver = seated(world, fleet, car := fleet.spawn("sedan", (100, 100)))
    driver.tasks.start(ow.GoTo((100, 110), speed_m_s=4))
    sim.run(seconds=0.5)
    assert apart_m(driver, car) < 1
    world.despawn(car)
    sim.run(seconds=3.5)
    assert (driver.rider.seat, round(driver.transform.y)) == (-1, 110)


def test_a_drive_goes_on_after_a_load(tmp_path):
    sim, world, fleet = start(save=tmp_path / "save")
    car = fleet.spawn("sedan", (50, 28.25), speed_m_s=10)
    driver = seated(world, fleet, car)
    driver.tasks.start(Drive("go_to", (110, 28)))
    sim.run(seconds=1)
    sim.stop()
    sim, world, fleet = start(save=tmp_path / "save")
    sim.run(seconds=8)
    car = world.get(car.id)
    assert fleet.driver_of(car).id == driver.id
    assert fleet.driver_of(car).transform.x == pytest.approx(110, abs=4)


def test_the_road_ahead_and_hidden_places_are_on_lanes():
    sim, _, fleet = start()
    car = fleet.spawn("sedan", (150, 28))
    assert fleet.road_ahead(car, 40) == pytest.approx((190, 28.25, 0, 0), abs=1.1)
    assert fleet.road_ahead(car, 120) == pytest.approx((221.75, 80, 0, math.pi / 2), abs=2)
    assert fleet.road_ahead(fleet.spawn("van", (128, 128)), 40) is None
    ann = sim.join("ann")
    ann.session.view_m = 90
    sim.step()
    points = fleet.hidden_lane_points(ann.me, 50, 140, count=5)
    assert len(points) == 5
    assert all(100 < math.hypot(x - 100, y - 102) <= 140 for x, y, _, _ in points)
    assert max(LAND.roads.nearest(*points.T[:2])[2]) < 1.1


def test_a_siren_sounds_only_while_the_car_is_driven():
    sim, world, fleet = start()
    officer = seated(world, fleet, car := fleet.spawn("police_car", (100, 100)))
    officer.tasks.start(Drive("police", (200, 200)))
    sim.run(seconds=2.2)
    fleet.leave(officer)
    sim.run(seconds=2.2)
    assert heard(world, "siren") == [car]
