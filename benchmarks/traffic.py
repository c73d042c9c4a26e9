"""Traffic, judged from outside: by the cars' poses and sizes, and by the lights that are shown."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial import KDTree

import overworld as ow
from benchmarks.results import Result
from overworld.kits.terrain import Road, Terrain, sketch
from overworld.kits.traffic import Traffic, TrafficLight
from overworld.kits.vehicles import Vehicle

BLOCK_M, EDGE_M = 90, 30
GRIDLOCK_S = 70  # a car that stands for 75 s out of sight is taken away
EVERY_S = 0.1


def grid_town(streets: int, cars: int, seed: int = 0) -> ow.Simulation:
    """Lit crossings, unlit T-junctions, corners, a two-lane avenue and a dead end. Cars near the
    middle are bodies, and the rest are dummies.
    """
    ends = EDGE_M, EDGE_M + BLOCK_M * (streets - 1)
    lines = range(ends[0], ends[1] + 1, BLOCK_M)
    size_m, avenue = ends[1] + 2 * EDGE_M + 20, lines[streets // 2]
    roads = [Road([(at, end) for end in ends]) for at in lines]
    roads += [Road([(end, at) for end in ends]) for at in lines if at != avenue]
    roads += [Road([(end, avenue) for end in ends], lanes=2, width_m=15, speed_m_s=17)]
    roads += [Road([(lines[1], ends[1]), (lines[1], ends[1] + 55)])]
    game = ow.Game("grid", size_m=size_m, view_m=1, rewind_s=0)
    game.use(Terrain(sketch(size_m, roads=roads)))
    game.use(Traffic(margin_m=0.75 * size_m))
    counts = {"traffic_cars": cars, "traffic_per_player": cars}
    sim = ow.Simulation(game, seed=seed, tunables=counts | {"traffic_physics_m": 0.42 * ends[1]})
    sim.join().session.viewpoint = avenue + 20, avenue + 20
    return sim


class Checker:
    def __init__(self, world: ow.World) -> None:
        self._world = world
        lights = world.all(TrafficLight).transform
        self._lines, self._line_ways = lights.x + 1j * lights.y, np.exp(1j * lights.heading)
        self._line_tree = KDTree(np.c_[lights.x, lights.y])
        self._last: dict[str, Any] = {"ids": np.zeros(0, int)}
        self._touching: set[tuple[int, int]] = set()
        self.collisions: list[tuple[float, complex]] = []
        self.red_lights_run = self.lights_passed = self.vanished = 0
        self.driven_m = self.physical_m = self.longest_stop_s = self.longest_step_m = 0.0

    def look(self) -> None:
        world = self._world
        cars = world.all(Vehicle)
        cars = cars[cars.ids.argsort()]
        at, way = cars.transform.x + 1j * cars.transform.y, np.exp(1j * cars.transform.heading)
        length_m, width_m = np.array(cars.body.length_m), np.array(cars.body.width_m)
        now = {"ids": cars.ids, "at": at, "nose": at + way * length_m / 2, "rest": at.copy()}
        now["since_s"] = np.full(len(at), world.time_s)
        last, self._last = self._last, now
        _, new, old = np.intersect1d(now["ids"], last["ids"], True, return_indices=True)
        self.vanished += len(last["ids"]) - len(old)
        if not len(new):
            return
        steps_m = abs(at[new] - last["at"][old])
        self.driven_m += steps_m.sum()
        self.physical_m += steps_m[(cars.body.mode == "dynamic")[new]].sum()
        self.longest_step_m = max(self.longest_step_m, steps_m.max())
        stays = abs(at[new] - last["rest"][old]) < 3
        for name in ("rest", "since_s"):
            now[name][new[stays]] = last[name][old[stays]]
        self.longest_stop_s = max(self.longest_stop_s, world.time_s - now["since_s"].min())
        self._watch_lights(last["nose"][old], now["nose"][new])
        self._watch_bodies(cars.ids, at, way * (length_m - width_m) / 2, width_m / 2)

    def _watch_lights(self, before: Any, after: Any) -> None:
        line = self._line_tree.query(np.c_[after.real, after.imag])[1]
        before, after = ((it - self._lines[line]) / self._line_ways[line] for it in (before, after))
        passes = (before.real <= 0) & (after.real > 0) & (abs(after.imag) < 1.75)
        self.lights_passed += passes.sum()
        is_red = self._world.all(TrafficLight).signal.color == "red"
        self.red_lights_run += is_red[line[passes]].sum()

    def _watch_bodies(self, ids: Any, at: Any, spine: Any, radius_m: Any) -> None:
        a, b = KDTree(np.c_[at.real, at.imag]).query_pairs(7.5, output_type="ndarray").T
        points = at[:, None] + spine[:, None] * np.linspace(-1, 1, 9)
        gap_m = abs(points[a][:, :, None] - points[b][:, None]).min((1, 2))
        touch = gap_m < radius_m[a] + radius_m[b] + 0.05
        pairs = dict(zip(zip(ids[a[touch]], ids[b[touch]], strict=True), at[a[touch]], strict=True))
        self.collisions += [(self._world.time_s, pairs[it]) for it in pairs.keys() - self._touching]
        self._touching = set(pairs)


def judged(sim: ow.Simulation, seconds: float) -> Checker:
    checker = Checker(sim.world)
    for _ in range(round(seconds / EVERY_S)):
        sim.run(seconds=EVERY_S)
        checker.look()
    return checker


def traffic(seconds: float) -> Iterator[Result]:
    """300 cars for 30 simulated minutes: red lights, gridlock and collisions"""
    sim = grid_town(9, 300)
    sim.run(seconds=30)
    cars, it = len(sim.world.all(Vehicle)), judged(sim, 1800)
    km, name = it.driven_m / 1000, f"{cars} cars for 30 minutes"
    rate, share = 100 * len(it.collisions) / km, it.physical_m / it.driven_m
    lights = f"{it.red_lights_run} of {it.lights_passed:,} passed"
    yield Result(f"{name}: red lights run", lights, "0", cars == 300 and not it.red_lights_run)
    stops = f"{it.longest_stop_s:.0f} s; {it.vanished} cars taken away"
    flows = it.longest_stop_s < GRIDLOCK_S and not it.vanished
    yield Result(f"{name}: longest stop", stops, f"under {GRIDLOCK_S} s, and none", flows)
    crashes = f"{rate:.2f} ({len(it.collisions)} in {km:,.0f} km, {share:.0%} under physics)"
    yield Result(f"{name}: collisions per 100 car-km", crashes, "under 1", rate < 1)
