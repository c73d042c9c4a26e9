import math

import pytest

import overworld as ow
from overworld.kits.damage import Health, Hurt, hurt
from overworld.kits.dispatch import Responder
from overworld.kits.law import Law, Wanted, WantedChanged
from overworld.kits.physics import Body, Character
from overworld.kits.reactions import Senses
from overworld.kits.senses import disturb
from overworld.kits.terrain import Road, Terrain, sketch
from overworld.kits.vehicles import Rider, Vehicle, Vehicles

LAND = sketch(
    (1024, 384),
    roads=[Road([(15, 100), (1010, 100)], width_m=10)],
    walls=[(290, 130, 310, 132)],
    districts=["town", "docks"],
    district=lambda x, y: (x < 128) & (y > 200),
    places={"jail": (30, 30)},
)


class Player(ow.Entity):
    transform = ow.Transform()
    body = Body()
    character = Character()
    health = Health(points=10_000, full=10_000)
    rider = Rider()
    wanted = Wanted()


class Neighbour(ow.Entity):
    transform = ow.Transform()
    senses = Senses(character="stoic")
    health = Health()


class Deer(ow.Entity):
    transform = ow.Transform()
    health = Health()


class Pad(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)


class Beat:
    def __init__(self, at=(300, 110)):
        types = [Player, Neighbour, Deer]
        game = ow.Game("beat", entities=types, input=Pad, size_m=(1024, 384), view_m=60)
        game.use(Terrain(LAND))
        self.law, self.told = game.use(Law(turf=["docks"], jail="jail")), []
        game.on_event(ow.Event)(lambda world, event: self.told.append(event))
        self.sim = ow.Simulation(game)
        self.world, self.ann = self.sim.world, self.sim.join()
        self.player = self.world.spawn(Player, at=at, controller=self.ann.session)
        self.sim.step()

    @property
    def changes(self):
        return [(it.level, it.reason) for it in self.told if isinstance(it, WantedChanged)]

    @property
    def shots_taken(self):
        return sum(isinstance(it, Hurt) and it.cause == "shot" for it in self.told)

    def run_until(self, condition, seconds):
        for _ in range(seconds * 2):
            self.sim.run(0.5)
            if condition():
                return
        pytest.fail(f"it did not happen; the level changed so: {self.changes}")


@pytest.mark.parametrize(
    ("witness_at", "heading", "level"),
    [
        ((280, 110), 0, 1),
        ((280, 110), math.pi, 0),
        ((295, 110), math.pi, 1),
        ((300, 135), -math.pi / 2, 0),
    ],
    ids=["seen", "behind their back", "heard", "behind a wall"],
)
def test_a_crime_counts_only_if_it_is_seen_or_heard(witness_at, heading, level):
    it = Beat()
    it.world.spawn(Neighbour, at=witness_at, transform={"heading": heading})
    disturb(it.world, "theft", it.player, heard_m=10, seen_m=40, by=it.player)
    it.sim.step()
    assert it.ann.me.wanted.level == len(it.law.police.incidents(it.world)) == level


def test_heat_adds_up_hunting_is_no_murder_and_death_clears_it():
    it = Beat()
    first, second, _ = it.world.spawn_many(Neighbour, 3, at=(302, 110))
    for victim in (it.world.spawn(Deer, at=(303, 110)), first, second, it.player):
        hurt(it.world, victim, 20_000, by=it.player)
        it.sim.run(0.2)
    assert it.changes == [(2, "crime"), (0, "died")]
    assert it.law.police.incidents(it.world) == []


def test_a_patrol_arrests_one_who_stands_still_and_fires_no_shot():
    it = Beat()
    it.law.set_level(it.world, it.player, 1)
    it.run_until(lambda: not it.player.wanted.level, 30)
    assert (it.changes[-1], it.shots_taken) == ((0, "arrested"), 0)
    assert (it.player.transform.x, it.player.transform.y) == pytest.approx((30, 30))
    assert set(it.world.all(Responder).presence.origin == "ambient") == {True}


def test_the_police_search_the_last_known_position_and_then_give_up():
    it = Beat()
    it.law.set_level(it.world, it.player, 1)
    it.player.transform.x, it.player.transform.y = 300, 300
    it.run_until(lambda: it.world.within(Responder, of=(300, 110), radius_m=20), 20)
    assert not it.player.wanted.is_seen
    it.run_until(lambda: not it.player.wanted.level, 25)
    assert it.changes[-1] == (0, "escaped")
    assert it.world.time_s == pytest.approx(25, abs=1.5)


def test_a_driver_is_chased_and_meets_a_roadblock_ahead():
    it = Beat(at=(200, 95))
    car = Vehicles.of(it.world).spawn("truck", (200, 98.2))
    Vehicles.of(it.world).enter(it.player, car)
    it.law.set_level(it.world, it.player, 2)
    it.ann.set_input(y=0.5)

    def block():
        units = it.law.police.about(it.world, it.player).units
        return next((unit for unit in units if unit.kind == "roadblock"), None)

    it.run_until(block, 12)
    cars = block().vehicles
    assert all(each.transform.x > car.transform.x + 60 for each in cars)
    assert all(abs(each.transform.y - 100) < 5 for each in cars)
    it.run_until(lambda: it.ann.world.get(cars[0].id), 15)
    it.run_until(lambda: it.player.wanted.is_seen, 10)


@pytest.mark.parametrize(
    ("level", "models"),
    [(3, {"police_car", "police_helicopter"}), (5, {"swat_van", "army_truck"})],
)
def test_higher_levels_bring_heavier_units_that_shoot(level, models):
    it = Beat()
    it.law.set_level(it.world, it.player, level)
    it.run_until(lambda: it.shots_taken and models <= set(it.world.all(Vehicle).chassis.model), 25)


def test_a_gang_answers_on_its_own_turf_with_no_witness_and_nowhere_else():
    it = Beat(at=(200, 300))
    for x, answers in ((200, 0), (60, 1)):
        it.player.transform.x = x
        disturb(it.world, "gunshot", it.player, heard_m=50, by=it.player)
        it.sim.run(6)
        assert len(it.law.gangs.incidents(it.world)) == answers
    it.run_until(lambda: it.shots_taken, 25)
    assert (set(it.world.all(Responder).uniform.service), it.changes) == ({"gang"}, [])
    it.player.transform.x = 900
    it.run_until(lambda: not it.law.gangs.incidents(it.world), 27)


def test_mistakes_are_named(tmp_path):
    (tmp_path / "law.toml").write_text("crimes = {}\n" + "[[levels]]\nheat = 5\nsearch_s = 1\n" * 2)
    with pytest.raises(ow.DataError, match=r"law.toml\D*6\b.*more heat"):
        Law(tmp_path / "law.toml")
    game = ow.Game("bare")
    game.use(Law(turf=["docks"]))
    with pytest.raises(ow.DeclarationError, match="no district 'docks'"):
        ow.Simulation(game)
