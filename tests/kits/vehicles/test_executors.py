"""Every cell of the executor table runs at once, in one world, since a tick costs the same."""

import math

import numpy as np
import pytest

import overworld as ow
from overworld.kits.terrain import Road, Terrain, sketch
from overworld.kits.vehicles import Drive, Executor, VehicleKind, Vehicles

SEA_M, LAND_M, SHORE_X = 30, 32, 600
MOVES = ["cruise", "go_to", "chase", "flee", "formation"]
TABLE = {
    "sedan": [*MOVES, "police"],
    "boat": [*MOVES, "police"],
    "helicopter": [*MOVES, "police", "land"],
    "plane": [*MOVES, "land"],
    "submarine": MOVES,
}
CELLS = [(model, intent) for model, intents in TABLE.items() for intent in intents]
STREETS = (40, 140, 240, 340)
SECONDS = 75


def land():
    ends = STREETS[0], STREETS[-1]
    roads = [Road([(at, end, LAND_M) for end in ends]) for at in STREETS]
    roads += [Road([(end, at, LAND_M) for end in ends]) for at in STREETS]
    blocks = [(x + 12, y + 12, x + 88, y + 88) for x in STREETS[:-1] for y in STREETS[:-1]]

    def height(x, y):
        is_island = np.hypot(x - 760, y - 150) < 25
        return np.where((x < SHORE_X) | is_island, LAND_M, 2)

    return sketch(1024, sea_level_m=SEA_M, height=height, roads=roads, walls=blocks, wall_m=20)


def start(fleet, model, intent):
    """The vehicle, its task, and what it is after."""
    n = TABLE[model].index(intent)
    at, lead_at, goal, lead_goal, pace = {
        "sedan": (
            (70 + n % 3 * 100, 38 + n // 3 * 100), (70 + n % 3 * 100, 238 + n // 3 * 100),
            (400, 380), None, 8,
        ),
        "boat": ((650, 90 + n * 60), (690, 110 + n * 60), (900, 150), (1000, 110 + n * 60), 4),
        "submarine": (
            (650, 550 + n * 90), (690, 580 + n * 90), (900, 640), (1000, 580 + n * 90), 3,
        ),
        "helicopter": (
            (20, 60 + n * 110), (20, 110 + n * 110), (450, 150 + n * 20), (1000, 110 + n * 110), 11,
        ),
        "plane": ((100, 450 + n * 70), (160, 480 + n * 70), (500, 560), None, 35),
    }[model]  # fmt: skip
    vehicle, target, options = fleet.spawn(model, at), goal, {}
    if intent in ("chase", "police", "formation"):
        target = fleet.spawn(model, lead_at, health={"points": 1e5, "full": 1e5})
        lead = Drive("go_to", lead_goal, speed_m_s=pace) if lead_goal else None
        target.tasks.start(lead or Drive("cruise", speed_m_s=pace, altitude_m=80 + 20 * n))
        options = {"offset_m": (-14, 0) if model == "sedan" else (-25, 20)}
    elif intent == "flee":
        target, options = (at[0] + 25 * (1 if model == "sedan" else -1), at[1]), {"within_m": 180}
    elif (model, intent) == ("helicopter", "land"):
        options = {"altitude_m": 25}  # below the others, whose ways it crosses
    elif (model, intent) == ("plane", "land"):
        target, options = (480, 900), {"heading": math.pi / 2}
    task = fleet.drive(vehicle, intent, None if intent == "cruise" else target, **options)
    return vehicle, task, target


def pose(of):
    if isinstance(of, tuple):
        return (*of, 0, 0)
    return of.transform.x, of.transform.y, of.transform.z, of.transform.heading


@pytest.fixture(scope="module")
def runs():
    """By cell: the vehicle, its task, and the poses of it and of its target, twice a second."""
    game = ow.Game("table", size_m=1024, rewind_s=0)
    game.use(Terrain(land()))
    game.use(Vehicles())
    sim = ow.Simulation(game)
    runs = {cell: (*start(Vehicles.of(sim.world), *cell), []) for cell in CELLS}
    for _ in range(2 * SECONDS):
        sim.run(seconds=0.5)
        for vehicle, _, target, poses in runs.values():
            poses.append((pose(vehicle), pose(target)))
    return {
        cell: (vehicle, task, *np.array(poses).swapaxes(0, 1))
        for cell, (vehicle, task, _, poses) in runs.items()
    }


@pytest.mark.parametrize(("model", "intent"), CELLS)
def test_the_vehicle_reaches_its_aim(runs, model, intent):
    vehicle, task, own, other = runs[model, intent]
    apart = (own[:, 0] - other[:, 0] + 1j * (own[:, 1] - other[:, 1])) * np.exp(-1j * other[:, 3])
    far_m, speed_m_s = abs(apart), math.hypot(vehicle.body.vx, vehicle.body.vy)
    is_plane = model == "plane"
    if intent == "cruise":
        assert np.hypot(*np.diff(own[:, :2].T)).sum() > 250
    elif intent == "go_to":
        assert task.status == "done"
        assert far_m.min() < 25 if is_plane else far_m[-1] <= 10 and speed_m_s < 0.5
    elif intent == "chase":
        assert far_m.min() < vehicle.body.length_m + 3
    elif intent == "flee":
        assert task.status == "done"
        assert far_m.max() >= 180
    elif intent == "formation":
        slot = -14 if model == "sedan" else -25 + 20j
        assert np.median(abs(apart - slot)[-60:]) < (20 if is_plane else 6)
    elif intent == "police":
        assert vehicle.course.has_siren
        assert 5 < np.median(far_m[-40:]) < (40 if model == "helicopter" else 20)
    else:
        assert task.status == "done"
        assert far_m[-1] < 25 if is_plane else far_m[-1] < 5
        assert own[:, 2].max() > LAND_M + 20
        assert (own[-1, 2], speed_m_s) == pytest.approx((LAND_M, 0), abs=0.1)
    assert intent == "chase" or vehicle.health.points == vehicle.health.full


def test_each_kind_keeps_to_its_element(runs):
    z = {model: runs[model, "cruise"][2][40:, 2] for model in TABLE}
    assert z["sedan"] == pytest.approx(LAND_M)
    assert z["boat"] == pytest.approx(SEA_M - 0.5, abs=0.2)
    assert z["submarine"] == pytest.approx(SEA_M - 10, abs=1)
    assert min(z["helicopter"].min(), z["plane"].min()) > LAND_M + 25


def test_a_car_keeps_to_the_roads_until_the_last_stretch(runs):
    x, y = runs["sedan", "go_to"][2].T[:2]
    off_road_m = abs(np.c_[x, y][:, :, None] - STREETS).min((1, 2))
    assert off_road_m[np.hypot(x - 400, y - 380) > 90].max() < 6


def bare(**options):
    game = ow.Game("bare", size_m=256)
    game.use(Vehicles(**options))
    sim = ow.Simulation(game)
    return sim, Vehicles.of(sim.world)


def test_a_pair_that_makes_no_sense_is_refused_by_name():
    sim, fleet = bare()
    for model, intents in TABLE.items():
        vehicle = fleet.spawn(model, (100, 100))
        kind = "car" if model == "sedan" else model
        for intent in {"police", "land"} - set(intents):
            with pytest.raises(ValueError, match=f"a {kind} has no executor for .* '{intent}'"):
                fleet.drive(vehicle, intent, (0, 0))
    task = vehicle.tasks.start(Drive("land", (0, 0)))
    sim.step()
    assert task.status == "failed"
    assert "a submarine has no executor" in task.result
    with pytest.raises(ValueError, match="go_to"):
        fleet.drive(vehicle, "goto", (0, 0))
    with pytest.raises(ValueError, match="needs a target"):
        Drive("chase")


def test_a_game_can_add_a_row_and_a_column(tmp_path):
    def glide(world, fleet, dt_s):
        fleet.friction, fleet.spin = 0, fleet.steer * 2
        fleet.vx = fleet.want_m_s * np.cos(fleet.heading)
        fleet.vy = fleet.want_m_s * np.sin(fleet.heading)

    def go_home(world, fleet, dt_s):
        fleet.goal_x, fleet.goal_y = 60, 30

    def back_up(world, fleet, dt_s):
        fleet.want_m_s = -2

    (tmp_path / "more.csv").write_text("name,kind\nskimmer,Hovercraft\n")
    sim, fleet = bare(
        models=[Vehicles.MODELS, tmp_path / "more.csv"],
        kinds={"hovercraft": VehicleKind("car", move=glide)},
        executors={
            ("hovercraft", "home"): Executor(go_home, then="go_to"),
            ("car", "back_up"): Executor(back_up),
            ("car", "flee"): None,
        },
    )
    skimmer, car = fleet.spawn("skimmer", (20, 20)), fleet.spawn("sedan", (100, 100))
    home = fleet.drive(skimmer, "home")
    fleet.drive(car, "back_up")
    sim.run(seconds=0.25)
    assert skimmer.body.vx > 3  # no car gains speed so quickly
    sim.run(seconds=7)
    assert home.status == "done"
    assert math.dist(pose(skimmer)[:2], (60, 30)) <= 4
    assert car.transform.x < 88
    for vehicle, intent in ((car, "home"), (car, "flee"), (skimmer, "back_up")):
        with pytest.raises(ValueError, match=f"no executor for the intent '{intent}'"):
            fleet.drive(vehicle, intent, (0, 0))


def test_a_car_backs_out_from_a_wall_and_gives_up_when_walled_in():
    pen = [(150, 150, 170, 152), (150, 160, 170, 162), (150, 150, 152, 162), (168, 150, 170, 162)]
    game = ow.Game("walls", size_m=256)
    game.use(Terrain(sketch(256, walls=[(50, 30, 54, 70), *pen])))
    game.use(Vehicles())
    sim = ow.Simulation(game)
    fleet = Vehicles.of(sim.world)
    cars = fleet.spawn("sedan", (47.7, 50)), fleet.spawn("sedan", (160, 156))
    tasks = [fleet.drive(car, "go_to", (80, 50)) for car in cars]
    sim.run(seconds=2.5)
    assert cars[0].transform.x < 47
    sim.run(seconds=40)
    assert [(it.status, it.result) for it in tasks] == [("done", None), ("failed", "stuck")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("van2,cra,,", "kind of vehicle 'cra'"),
        ("van2,car,0,", "seats"),
        ("van2,car,,pink", "paint 'pink'"),
        ("jet,plane,,", "needs a climb_m_s"),
        ("fine,car,,", "fine"),
    ],
)
def test_a_bad_model_is_refused_with_file_line_and_cause(tmp_path, row, cause):
    (path := tmp_path / "cars.csv").write_text(f"name,kind,seats,paints\nfine,car,2,red\n{row}\n")
    with pytest.raises(ow.DeclarationError, match=rf"cars\.csv.{{1,7}}3.*{cause}"):
        Vehicles(path)


def test_a_file_of_models_replaces_the_shipped_one_unless_both_are_listed(tmp_path):
    (path := tmp_path / "cars.csv").write_text("name,seats\nsedan,2\nbuggy,1\n")
    assert list(Vehicles(path).models) == ["sedan", "buggy"]
    both = Vehicles([Vehicles.MODELS, path]).models
    assert both.keys() == {*Vehicles().models, "buggy"}
    assert both["sedan"].seats == 2
