"""The town's missions, to each of their ends.

Players are set down near each goal and do the rest by input. The getaway example drives it all.
"""

import numpy as np
import pytest

import overworld as ow
from overworld.games.town import game
from overworld.kits.damage import hurt
from overworld.kits.law import Law
from overworld.kits.scripts import MissionEnded, Scripts
from overworld.kits.terrain import Terrain
from overworld.kits.vehicles import Vehicles

QUIET = {"pedestrian_density": 0.05, "residents": 0, "traffic_per_player": 0}


class Stage:
    def __init__(self, *names, save=None):
        self.sim = ow.Simulation(game, seed=3, tunables=QUIET, save=save)
        self.world, self.ground = self.sim.world, Terrain.of(self.sim.world)
        self.players = [self.sim.join(name) for name in names]
        self.sim.step()

    def put(self, entity, at):
        x, y = self.ground.place(at) if isinstance(at, str) else at
        self.ground.keep(x, y, now=True)
        entity.transform.x, entity.transform.y = x, y
        entity.transform.z = float(self.ground.height(x, y))

    def gather(self, place):
        for n, player in enumerate(self.players):
            self.put(player.session.avatar, np.add(self.ground.place(place), (2 * n - 1, 0)))

    def until(self, condition, within_s=3):
        due_s = self.world.time_s + within_s
        while not (value := condition()):
            assert self.world.time_s < due_s, [it.me.guide.text for it in self.players]
            self.sim.step()
        return value

    def all_read(self, start, within_s=3):
        self.until(lambda: all(it.me.guide.text.startswith(start) for it in self.players), within_s)

    def press(self, player, **fields):
        player.set_input(**fields)
        self.sim.run(0.2)
        player.set_input(**dict.fromkeys(fields, False))
        self.sim.step()

    def ending(self, within_s=3):
        """As the first player is told it."""

        def endings():
            return [it for it in self.players[0].take_events() if isinstance(it, MissionEnded)]

        (ended,) = self.until(endings, within_s)
        assert Scripts.running(self.world) == []
        assert "goal" not in self.players[0].me.guide.blips
        return ended.outcome, ended.text

    def board_the_van(self):
        self.all_read("Get in the van.")
        (ann,), (mission,) = self.players, Scripts.running(self.world)
        van, blip = mission.data["van"], ann.me.guide.blips["goal"]
        assert (blip.x, blip.y) == pytest.approx((van.transform.x, van.transform.y), abs=1)
        side = van.transform.heading - np.pi / 2
        self.put(ann.session.avatar, (blip.x + 2.2 * np.cos(side), blip.y + 2.2 * np.sin(side)))
        self.press(ann, use=True)
        self.all_read("Drive it to the fire station.")
        return van

    def drive_the_last_stretch(self, van):
        (ann,) = self.players
        blip = ann.me.guide.blips["goal"]
        self.put(van, (blip.x, blip.y))
        *at, _, heading = Vehicles.of(self.world).road_ahead(van, 0)
        self.put(van, np.subtract(at, (22 * np.cos(heading), 22 * np.sin(heading))))
        van.transform.heading = heading
        self.sim.run(0.5)
        self.all_read("Drive it")
        ann.set_input(y=0.3)

    def fight_off_the_guards(self):
        def fight():
            for player in self.players:
                me = player.me.transform
                near = player.world.within("Passerby", of=player.me, radius_m=8)
                foes = [it.transform for it in near if it.arms.weapon and not it.health.is_dead]
                aim = np.arctan2(foes[0].y - me.y, foes[0].x - me.x) if foes else 0
                player.set_input(fire=bool(foes), aim=aim)
            return not self.players[0].me.guide.text.startswith("The vault")

        self.until(fight, 15)


def test_the_delivery_goes_on_from_its_van_after_a_load_and_pays(tmp_path):
    stage = Stage("ann", save=tmp_path / "town.db")
    stage.gather("garage")
    van = stage.board_the_van()
    (ann,) = stage.players
    stage.until(lambda: len(ann.me.guide.route or ()) > 4)
    stage.press(ann, use=True)
    stage.all_read("Get back in the van. 2:5")
    assert ann.me.guide.blips["goal"].label == "Van"
    stage.press(ann, use=True)
    stage.put(van, "hospital")
    stage.all_read("Drive it")
    stage.sim.stop()

    stage = Stage("ann", save=tmp_path / "town.db")
    (ann,), van_id = stage.players, van.id
    van = stage.board_the_van()
    assert (van.id, ann.me.wanted.level) == (van_id, 0)
    assert (van.transform.x, van.transform.y) == pytest.approx(
        stage.ground.place("hospital"), abs=3
    )
    stage.drive_the_last_stretch(van)
    assert stage.ending(10) == ("passed", "You earned $500.")
    stage.until(lambda: "start delivery" in ann.me.guide.blips)
    assert (ann.me.purse.cash, van.presence.origin) == (500, "ambient")
    assert ann.me.rider.vehicle.id == van_id
    stage.sim.stop()


def test_the_delivery_fails_on_a_wreck_an_arrest_or_the_clock(monkeypatch):
    def begin():
        stage.gather("fire_station")
        stage.sim.run(0.6)
        stage.gather("garage")
        return stage.board_the_van()

    stage = Stage("ann")
    (ann,), world = stage.players, stage.world
    van = begin()
    stage.press(ann, use=True)
    stage.gather("square")
    hurt(world, van, 10_000)
    assert stage.ending() == ("failed", "The van is a wreck.")

    stage.drive_the_last_stretch(begin())
    world.kit(Law).set_level(world, ann.session.avatar, 1)
    stage.all_read("Lose the police.", 10)
    ann.set_input(y=0, jump=True)
    assert stage.ending(40) == ("failed", "The police have the goods.")
    ann.set_input(jump=False)

    monkeypatch.setattr("overworld.games.town.missions._DELIVERY_S", 2)
    begin()
    assert (stage.ending(), ann.me.purse.cash) == (("failed", "Too late."), 0)


def test_two_rob_the_bank_and_after_a_load_lose_the_police_and_are_paid(tmp_path):
    stage = Stage("ann", "bob", save=tmp_path / "town.db")
    ann, bob = stage.players
    stage.put(ann.session.avatar, "tavern")
    stage.until(lambda: ann.me.guide.text.endswith("waiting for 1 more."))
    stage.gather("tavern")
    stage.all_read("Both of you, get to the bank.")
    stage.gather("bank")
    stage.all_read("The vault opens in 12 s.")
    stage.until(lambda: min(it.me.health.points for it in stage.players) < 100)  # the guards
    stage.put(bob.session.avatar, "square")
    stage.all_read("It takes two.")
    stage.gather("bank")
    stage.all_read("The vault opens in")
    stage.fight_off_the_guards()
    stage.all_read("Lose the police.")
    assert min(it.me.wanted.level for it in stage.players) >= 2
    stage.sim.stop()

    stage = Stage("bob", save=tmp_path / "town.db")
    stage.all_read("Wait for your partner.")
    assert not any(it.arms.weapon for it in stage.world.all("Passerby"))
    stage.players.append(stage.sim.join("ann"))
    stage.sim.step()
    stage.all_read("Lose the police.")
    assert [it.me.wanted.level for it in stage.players] == [2, 2]
    stage.gather("lighthouse")
    stage.all_read("Meet at the pier", 35)
    stage.put(stage.players[0].session.avatar, "pier")
    stage.sim.run(1)
    stage.all_read("Meet at the pier")
    stage.gather("pier")
    assert stage.ending() == ("passed", "You earned $5,000.")
    assert [it.me.purse.cash for it in stage.players] == [5000, 5000]
    stage.sim.stop()


def test_the_bank_job_fails_if_one_dies_or_stays_away(monkeypatch):
    def begin():
        stage.gather("square")
        stage.sim.run(0.6)
        stage.gather("tavern")
        stage.all_read("Both of you")

    monkeypatch.setattr("overworld.games.town.missions._PARTNER_S", 2)
    stage = Stage("ann", "bob")
    begin()
    stage.players.pop().close()
    stage.sim.run(1)
    stage.players.append(bob := stage.sim.join("bob"))
    stage.sim.run(2)
    assert (bob.me.guide.text[:11], list(bob.me.guide.blips)) == ("Both of you", ["goal"])
    stage.players.pop().close()
    assert stage.ending() == ("failed", "Your partner has gone.")

    stage.players.append(bob := stage.sim.join("bob"))
    begin()
    hurt(stage.world, bob.session.avatar, 500)
    assert stage.ending() == ("failed", "One of you died.")
