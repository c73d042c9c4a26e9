"""Shots and cars against people, while the people and the cars change hands on a bad network."""

from collections import Counter

import numpy as np
import pytest

import overworld as ow
from overworld.kits.combat import Arms, Combat
from overworld.kits.damage import Damage, Died, Health, Hurt
from overworld.kits.physics import Body, Character, Physics
from overworld.kits.terrain import Terrain, sketch
from overworld.kits.vehicles import Executor, Rider, Vehicles
from overworld.trials.trial import Trial

LANES, APART_M = 10, 9
DART = '[dart]\nkind = "hitscan"\ndamage = 7\nrate_hz = 5\nrange_m = 200\n'
TOUGH = 5000


class Person(ow.Entity, migration=ow.Migration.NEAREST):
    transform = ow.Transform()
    body = Body()
    character = Character()
    health = Health(points=TOUGH, full=TOUGH, height_m=0)  # so a hit is the same anywhere
    rider = Rider()
    tasks = ow.Tasks()


class Marksman(ow.Entity):
    transform = ow.Transform()
    arms = Arms()


class Player(ow.Entity):
    transform = ow.Transform()


class Shambles:
    """In each lane a car drives once through a person, and two marksmen fire at another person
    and at a parked car. The people in every second lane are frail enough to die of it.
    """

    def __init__(self, table):
        self.game = game = ow.Game("shambles", entities=[Marksman, Person, Player], size_m=192)
        game.use(Terrain(sketch(192)))
        game.use(Damage(respawn_s=None))
        game.use(Physics(knocks={"shot": None}))
        game.use(Vehicles(executors={("car", "charge"): Executor(self.charge)}))
        self.combat = game.use(Combat(table))
        self.lanes, self.hurts, self.deaths = [], [], []
        self.darts, self.was_lent = Counter(), Counter()
        game.on_join(self.enter)
        game.on_event(Hurt)(lambda world, event: self.hurts.append(event))
        game.on_event(Died)(lambda world, event: self.deaths.append(event))
        game.system(ow.Phase.DECIDE, every_s=1.2)(self.open_a_lane)
        game.system(ow.Phase.POST_PHYSICS, every_s=0.8)(self.fire)
        game.system(ow.Phase.LATE)(self.note_holders)

    def enter(self, world, session):
        world.spawn(Player, at=world.rng.uniform((70, 80), (100, 100)), controller=session)

    def charge(self, world, fleet, dt_s):
        fleet.want_m_s = np.where(fleet.x < 95, 12, 0)

    def open_a_lane(self, world, dt_s):
        if (n := len(self.lanes)) < LANES:
            y, fleet = 50 + APART_M * n, Vehicles.of(world)
            health = {"points": 20} if n % 2 else {}
            walker = world.spawn(Person, at=(80, y + 0.8), health=health)
            target = world.spawn(Person, at=(125, y), health=health)
            car, parked = fleet.spawn("sedan", (40, y)), fleet.spawn("van", (125, y + 4))
            fleet.enter(driver := world.spawn(Person, at=(40, y)), car)
            fleet.drive(driver, "charge")
            marksmen = list(world.spawn_many(Marksman, at=[(135, y), (135, y + 0.5)]))
            for marksman in marksmen:
                self.combat.give(world, marksman, "dart")
            self.lanes.append((walker, car, driver, target, parked, marksmen, world.time_s))

    def fire(self, world, dt_s):
        for *_, target, parked, marksmen, since_s in self.lanes:
            if 1.5 < world.time_s - since_s < 8:
                aim = (target, parked)[world.tick // 16 % 2]
                self.was_lent["shot", aim.type_name] += not aim.is_authority
                self.darts[aim] += sum(self.combat.fire(world, it, aim) for it in marksmen)

    def note_holders(self, world, dt_s):
        for walker, car, *_ in self.lanes:
            if 75 < car.transform.x < 77:
                self.was_lent["struck"] += not walker.is_authority
                self.was_lent["striking"] += not car.is_authority


@pytest.mark.parametrize("seed", [2, 4])
def test_under_chaos_each_hit_counts_once_and_each_kill_has_one_credit(tmp_path, seed):
    (table := tmp_path / "weapons.toml").write_text(DART)
    it = Shambles(table)
    outcome = Trial(it.game, seed=seed, faults="chaos", behaviours=[None] * 3, tunables={}).run(22)
    assert outcome.violations == []
    assert min(it.was_lent.values()) >= 4
    assert len(it.was_lent) == 4

    kills = []
    for n, (walker, _, driver, target, parked, marksmen, _) in enumerate(it.lanes):
        assert [(e.by, e.cause) for e in it.hurts if e.victim == walker] == [(driver, "crash")]
        assert parked.health.points == pytest.approx(parked.health.full - 7 * it.darts[parked])
        shots = [e for e in it.hurts if e.victim == target]
        assert it.darts[target] > 3
        assert len(shots) == (3 if n % 2 else it.darts[target])
        assert target.health.points == (0 if n % 2 else TOUGH - 7 * it.darts[target])
        assert {e.by for e in shots} == set(marksmen)
        kills += [(walker, driver), (target, shots[-1].by)] if n % 2 else []
    assert Counter((e.victim, e.by) for e in it.deaths) == Counter(kills)
    assert (outcome.metrics["kills"], outcome.metrics["hits"]) == (LANES, len(it.hurts))
