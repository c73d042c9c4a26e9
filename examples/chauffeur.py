"""Driving from a client's mirror and the land's roads, for getaway.py. A place is x + y * 1j."""

import cmath
import functools
import heapq
import itertools

import numpy as np

SIDE_M_S2, BRAKE_M_S2, CRAWL_M_S = 6.0, 6.0, 3.0
ASIDE_M = np.array([0, 1.2, 2.4, 3.5, -1.2, -2.4])  # to the left of its lane, the best first
TURN_ROUND_M, SHUNNED_M = 150, 600  # what each counts as in a route
PEOPLE = "Passerby", "Townsperson", "Responder", "Player"


def place(it):
    return it.transform.x + 1j * it.transform.y


def velocity(it):
    return it.body.vx + 1j * it.body.vy


class Chart:
    """Routes that start the way that a car is facing, and keep clear of some places."""

    def __init__(self, roads):
        self._roads = roads
        self._after = functools.cache(roads.after)
        self._line = functools.cache(lambda link: roads.line(link)[:, :2] @ [1, 1j])
        self._length_m = functools.cache(lambda link: abs(np.diff(self._line(link))).sum())

    def _lanes_by(self, at):
        """Each with the index of its nearest point."""
        lanes = self._roads.lanes_by((at.real, at.imag))
        return {lane: int(abs(self._line(lane) - at).argmin()) for lane in lanes}

    def _facing(self, link, index=-1):
        step = np.diff(self._line(link))
        return cmath.rect(1, cmath.phase(step[min(index, len(step) - 1)]))

    def route(self, start, heading, goal, shunned=()):
        goals, queue, done = self._lanes_by(goal), [], set()
        bad = dict(itertools.chain(*(self._lanes_by(at).items() for at in shunned)))
        for lane, first in self._lanes_by(start).items():
            is_behind = (self._facing(lane, first) / cmath.rect(1, heading)).real < 0
            far_m = TURN_ROUND_M * is_behind + SHUNNED_M * (bad.get(lane, -1) > first)
            heapq.heappush(queue, (far_m, far_m, first, (lane,)))
        while queue:
            _, far_m, first, links = heapq.heappop(queue)
            link, begins = links[-1], first if len(links) == 1 else 0
            if goals.get(link, -1) >= begins:
                lines = [*map(self._line, links[:-1]), self._line(link)[: goals[link] + 1]]
                return np.concatenate([it[1 if n else first :] for n, it in enumerate(lines)])
            if link in done:
                continue
            done |= set() if begins else {link}  # it may have to come round to where it is
            far_m += self._length_m(link) * (1 - begins / len(self._line(link)))
            for onward in self._after(link):
                is_turn = (self._facing(onward) / self._facing(link)).real < 0.7
                cost_m = far_m + 40 * is_turn + SHUNNED_M * (onward in bad)
                guess_m = cost_m + abs(self._line(onward)[0] - goal)
                heapq.heappush(queue, (guess_m, cost_m, first, (*links, onward)))
        return np.array([start])


class Course:
    """A line to drive along, with a point at each metre, and the speed that its bends allow."""

    def __init__(self, line, top_m_s):
        along_m = np.r_[0, abs(np.diff(line)).cumsum()]
        metres = np.arange(max(along_m[-1], 2))
        self.points = np.interp(metres, along_m, line)
        facing = np.unwrap(np.angle(np.gradient(self.points)))
        self._left = 1j * np.exp(1j * facing)
        bend = abs(np.interp(metres + 4, metres, facing) - np.interp(metres - 4, metres, facing))
        squared = np.minimum(SIDE_M_S2 * 8 / (bend + 1e-6), top_m_s**2)
        squared[-1] = 0
        braking = 2 * BRAKE_M_S2 * metres
        self._most_m_s = np.sqrt(np.minimum.accumulate((squared + braking)[::-1])[::-1] - braking)
        self._at, self._aside_m = 0, 0.0

    @property
    def left_m(self):
        return len(self.points) - 1 - self._at

    def off_m(self, car):
        return abs(self.points[self._at] - place(car))

    def controls(self, world, car):
        here, facing = place(car), cmath.rect(1, car.transform.heading)
        speed_m_s = (velocity(car) / facing).real
        self._at += int(abs(self.points[self._at : self._at + 15] - here).argmin())
        clear_m = self._choose_a_side(world, car, abs(speed_m_s))
        ahead = min(self._at + int(4 + 0.4 * abs(speed_m_s)), len(self.points) - 1)
        aim = (self.points[ahead] + self._left[ahead] * self._aside_m - here) / facing
        chassis = car.chassis
        tightest = min(1 / chassis.turn_m, chassis.grip_m_s2 / max(speed_m_s**2, 1))
        bend = 2 * aim.imag / max(abs(aim), 1) ** 2 if aim.real > 0 else np.copysign(1, aim.imag)
        want_m_s = min(
            self._most_m_s[min(self._at + int(0.2 * abs(speed_m_s)), ahead)],
            np.sqrt(2 * BRAKE_M_S2 * max(clear_m - 5 - 0.2 * speed_m_s, 0)),
            np.sqrt(chassis.grip_m_s2 / (abs(bend) + 1e-6)),
        )
        want_m_s = max(want_m_s, CRAWL_M_S)
        return {
            "x": np.clip(-bend / tightest, -1, 1),
            "y": min(want_m_s / chassis.top_m_s, 1),
            "jump": bool(speed_m_s > want_m_s + 1),
        }

    def _choose_a_side(self, world, car, speed_m_s):
        """Take the line that is clear for longest, and say how far that is."""
        ahead_m = np.arange(2, 14 + speed_m_s**2 / (2 * BRAKE_M_S2) + speed_m_s, 1.5)
        index = np.minimum(self._at + ahead_m.astype(int), len(self.points) - 1)
        now_m = ((place(car) - self.points[self._at]) / self._left[self._at]).real
        swerved = np.minimum(ahead_m / (4 + 0.8 * speed_m_s), 1)
        aside_m = now_m + (ASIDE_M[:, None] - now_m) * swerved
        lines = self.points[index] + self._left[index] * aside_m
        at, moving, radius_m = obstacles(world, car, 2 * ahead_m[-1])
        then = at + moving * np.minimum(ahead_m / max(speed_m_s, 6), 2.5)[:, None]
        is_hit = (abs(lines[..., None] - then) < radius_m + car.body.width_m / 2 + 0.3).any(-1)
        clear_m = np.where(is_hit.any(1), ahead_m[is_hit.argmax(1)], 500)
        best = (clear_m - np.arange(len(ASIDE_M)) - abs(ASIDE_M - self._aside_m) / 2).argmax()
        self._aside_m = ASIDE_M[best]
        return clear_m[best]


def obstacles(world, car, within_m):
    """The places, velocities and radii of discs that cover what is in front of a car."""
    cars = world.all("Vehicle")
    cars = cars[cars.ids != car.id]
    half = np.exp(1j * cars.transform.heading) * (cars.body.length_m - cars.body.width_m) / 2
    discs = [
        (place(cars) + half * end, velocity(cars), cars.body.width_m / 2) for end in (-1, 0, 1)
    ]
    for people in map(world.all, PEOPLE):
        is_up = (people.body.mode != "off") & ~people.health.is_dead
        discs.append((place(people)[is_up], velocity(people)[is_up], np.full(is_up.sum(), 0.7)))
    props = world.all("Furniture")
    discs.append((place(props), velocity(props), props.fixture.radius_m))
    at, moving, radius_m = map(np.concatenate, zip(*discs, strict=True))
    seen = (at - place(car)) / cmath.rect(1, car.transform.heading)
    matters = (seen.real > 1) & (abs(seen) < within_m)
    return at[matters], moving[matters], radius_m[matters]
