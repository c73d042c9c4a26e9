"""Play the whole of `town`: steal a car, be chased, meet a roadblock, get away, and do a mission.

It has only a player's means: its mirror, its input, and the roads that the server offers.

    overworld serve town
    python examples/getaway.py ws://127.0.0.1:7777
"""

import asyncio
import cmath
import json
import sys

from chauffeur import Chart, Course, place, velocity

import overworld as ow
from overworld.kits.terrain import RoadGraph

TICKS_A_THOUGHT, THOUGHTS_A_SECOND = 2, 10
AT_REST = dict.fromkeys(["fire", "jump", "sprint", "use"], False) | {"x": 0, "y": 0}
CHASE = {"was seen at a crime", "was chased", "met a roadblock"}
ROADBLOCKS_FROM, HELICOPTER_FROM = 2, 3  # wanted levels


class SetbackError(Exception):
    """What it was doing cannot go on, so it thinks again from where it is."""


class Driver:
    def __init__(self, client, say):
        self.client, self.world, self.say = client, client.world, say
        self.done = set()
        self.shunned = []  # roadblocks, and where it has been stuck
        self.bad_cars = set()

    async def fetch_the_land(self):
        manifest = json.loads(await self._fetch(self.client.asset_index("terrain")))
        self.places = {name: complex(*at) for name, at in manifest["places"].items()}
        self.chart = Chart(RoadGraph.from_bytes(await self._fetch(manifest["roads"])))

    async def _fetch(self, asset_hash):
        while (blob := self.client.asset(asset_hash)) is None:
            await self.client.step()
        return blob

    @property
    def me(self):
        return self.client.me

    @property
    def car(self):
        return self.me.rider.vehicle if self.me.rider.seat == 0 else None

    def note(self, step):
        if step not in self.done:
            self.done.add(step)
            self.say(step)

    async def press(self, seconds=0, **fields):
        """Hold these and nothing else, and then take in what has happened."""
        for _ in range(TICKS_A_THOUGHT * max(round(seconds * THOUGHTS_A_SECOND), 1)):
            await self.client.step(**AT_REST | fields)
        setback = "died" if self.me.health.is_dead else ""
        for event in self.client.take_events():
            if event.type_name == "MissionEnded" and event.outcome == "passed":
                self.note("finished the mission")
            elif event.type_name == "WantedChanged" and event.player == self.me:
                setback = "arrested" if event.reason == "arrested" else setback
                if event.reason == "escaped" and self.done >= CHASE:
                    self.note("escaped")
                if not event.level and "escaped" not in self.done:
                    self.done -= CHASE  # it has to be all in one chase
        if self.me.wanted.level:
            self._look_out()
        if setback:
            raise SetbackError(setback)

    def _look_out(self):
        self.note("was seen at a crime")
        if self.me.wanted.is_seen and self._pursuers(60):
            self.note("was chased")
        for officer in self.world.within("Responder", of=self.me, radius_m=65):
            if officer.uniform.unit == "roadblock":
                self.shunned += [] if self._shuns(place(officer)) else [place(officer)]
                self.note("met a roadblock")

    def _pursuers(self, within_m):
        officers = self.world.within("Responder", of=self.me, radius_m=within_m)
        return [it for it in officers if it.rider.seat == 0 and it.uniform.service == "police"]

    def _shuns(self, at):
        return any(abs(at - other) < 40 for other in self.shunned)

    async def walk_to(self, goal, within_m):
        """Straight there, and aside for longer each time that something is in the way."""
        await self.get_out()
        for stuck in range(8):
            while abs(way := goal() - (was := place(self.me))) > within_m:
                await self._run(way, min(abs(way) / 10, 0.4))
                if abs(place(self.me) - was) < 0.2:
                    break
            else:
                return
            await self._run(way * cmath.rect(1, 1.7 * (-1) ** stuck), 0.5 + stuck / 2)
        raise SetbackError("found no way on foot")

    async def _run(self, way, seconds):
        await self.press(seconds, x=way.real / abs(way), y=way.imag / abs(way), sprint=True)

    async def get_out(self):
        for _ in range(5 * THOUGHTS_A_SECOND):
            if self.car is None or abs(velocity(self.car)) < 2:
                break
            await self.press(jump=True)
        if self.me.rider.vehicle is not None:
            await self.press(use=True)
            await self.press()

    async def take(self, car):
        self.bad_cars.add(car.id)
        reach_m = car.body.length_m / 2 + 0.4
        await self.walk_to(lambda: place(car if car.alive else self.me), reach_m)
        await self.press(use=True)
        await self.press(0.3)

    async def steal_a_car(self):
        cars = [it for it in self.world.all("Vehicle") if self._is_worth_taking(it)]
        if cars:
            await self.take(min(cars, key=lambda it: abs(place(it) - place(self.me))))
        else:
            way = self.chart.route(place(self.me), 0, self.places["square"])
            for point in way[:60:10]:
                await self.walk_to(lambda point=point: point, 3)
            await self.press(1)
        if self.car is not None:
            self.note("took a car")

    def _is_worth_taking(self, car):
        is_sound = car.health.points > car.health.full / 2 and car.id not in self.bad_cars
        is_parked = abs(velocity(car)) < 0.5 and car.controller_id is None
        return is_sound and is_parked and car.chassis.motion == 0 and car.chassis.owner != self.me

    async def drive(self, goal, top_m_s, until=lambda: False, extra=dict):
        """By road. Where it is stuck it backs out, and in the end goes another way."""
        course, slow, stuck, known = None, 0, [], -1
        while not until():
            if (car := self.car) is None:
                raise SetbackError("lost the car")
            if course is None or known != len(self.shunned) or course.off_m(car) > 25:
                way = self.chart.route(place(car), car.transform.heading, goal, self.shunned[-8:])
                course, known = Course(way, top_m_s), len(self.shunned)
            controls = course.controls(self.world, car)
            if course.left_m < 4:
                return
            await self.press(**controls, **extra())
            slow = slow + 1 if self.car and abs(velocity(car)) < 1 else 0
            if slow > THOUGHTS_A_SECOND:
                stuck = [at for at in stuck if abs(at - place(car)) < 20] + [place(car)]
                await self._back_out(course, controls["x"], len(stuck))
                slow = 0

    async def _back_out(self, course, steer, tries):
        if tries > 6:
            await self.get_out()
            raise SetbackError("stuck")
        if tries == 3:
            self.shunned.append(course.points[min(8 - course.left_m, -1)])
        turn = (-1 if steer > 0 else 1) * (-1 if tries in (4, 6) else 1)
        await self.press(1.2 + 0.2 * tries, x=turn * 0.8, y=-1)

    def _somewhere(self):
        """The garage, where the mission starts, unless that is too near."""
        places = [self.places[name] for name in ("garage", "fire_station")]
        return next(at for at in places if abs(at - place(self.me)) > 100)

    async def make_trouble(self):
        """Fire until the police set up roadblocks, and again whenever they have lost its trail."""
        quiet_s = 0

        def shoot():
            nonlocal quiet_s
            is_enough = self.me.wanted.level >= ROADBLOCKS_FROM
            fires = quiet_s > (12 if is_enough else 1.3)
            is_known = fires or (is_enough and self.me.wanted.is_seen)
            quiet_s = 0 if is_known else quiet_s + 1 / THOUGHTS_A_SECOND
            return {"fire": fires, "aim": self.me.transform.heading + 2.6}

        def is_over():
            return self.done >= CHASE or self.me.wanted.level >= HELICOPTER_FROM

        await self.drive(self._somewhere(), 12, is_over, shoot)

    async def flee(self):
        goal, since = self._somewhere(), self.client.tick

        def is_over():
            return not 0 < self.me.wanted.level < HELICOPTER_FROM

        def is_tailed():
            is_due = self.client.tick > since + 8 * TICKS_A_THOUGHT * THOUGHTS_A_SECOND
            officers = self.world.within("Responder", of=self.me, radius_m=50)
            return is_due and self._pursuers(35) and all(it.rider.vehicle for it in officers)

        await self.drive(goal, 27, lambda: is_over() or is_tailed())
        if is_tailed():
            await self.shake_them_off()

    async def shake_them_off(self):
        """Stop until they have got out to make the arrest, which gives it a long start."""
        for _ in range(6 * THOUGHTS_A_SECOND):
            if not self._pursuers(50):
                return
            await self.press(jump=True)

    async def deliver(self):
        """Go where the blips say, so that it can take the mission up again after a setback."""
        blips = self.me.guide.blips
        if (blip := blips.get("goal") or blips.get("start delivery")) is None:
            await self.press(0.5)
            return
        goal = complex(blip.x, blip.y)
        van = self.world.nearest("Vehicle", to=(blip.x, blip.y)) if blip.label == "Van" else None
        if abs(goal - place(self.me)) > 30 or blip.label == "Fire station":
            await self.drive(goal, 22, lambda: self.me.guide.blips.get("goal", blip) != blip)
            if abs(goal - place(self.me)) > 30 or blip.label == "Fire station":
                await self.press(0.5, jump=True)
        elif van is not None:
            await self.take(van)
        else:
            await self.walk_to(lambda: goal + 2 * blip.radius_m, 3 * blip.radius_m)
            await self.walk_to(lambda: goal, blip.radius_m - 1)
            await self.press(1)

    async def do_the_next_thing(self):
        level, blips = self.me.wanted.level, self.me.guide.blips.values()
        is_near = any(abs(complex(it.x, it.y) - place(self.me)) <= 30 for it in blips)
        if self.me.health.is_dead:
            await self.client.step(**AT_REST)
        elif level >= HELICOPTER_FROM:  # there is no outrunning that, so it gives itself up
            await self.get_out()
            await self.press(1)
        elif "escaped" in self.done and not level and (self.car or is_near):
            await self.deliver()
        elif self.car is None:
            await self.steal_a_car()
        elif not self.done >= CHASE:
            await self.make_trouble()
        else:
            await self.flee()


async def main(url, say=print, **options):
    async with ow.connect(url, name="getaway", **options) as client:
        driver = Driver(client, say)
        await driver.fetch_the_land()
        while "finished the mission" not in driver.done:
            try:
                await driver.do_the_next_thing()
                if not client.me.health.is_dead:
                    await driver.press()
            except SetbackError as setback:
                say(f"({setback})")
        say(f"has ${client.me.purse.cash}")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
