import math

import numpy as np
import pytest

import overworld as ow
from overworld.kits.combat import Arms, Attack, Combat, Pickup, Projectile, Shot
from overworld.kits.damage import Died, Health, Hurt
from overworld.kits.physics import Body, Character
from overworld.kits.senses import Disturbance
from overworld.kits.terrain import Terrain, sketch

TABLE = """
[club]
kind = "melee"
damage = 5
rate_hz = 2
range_m = 1.5

[laser]
kind = "hitscan"
damage = 1
rate_hz = 6
range_m = 40
magazine = 6
reload_s = 2
heard_m = 50

[hose]
kind = "hitscan"
damage = 0
rate_hz = 10
range_m = 40
spread_deg = 0.5
moving_deg = 3
recoil_deg = 0.3

[bomb]
kind = "projectile"
damage = 60
rate_hz = 1
range_m = 30
speed_m_s = 20
gravity = 1
blast_m = 6
"""
LAND = sketch(256, walls=[(110, 150, 111, 200)])


class Fighter(ow.Entity):
    transform = ow.Transform()
    body = Body()
    character = Character()
    health = Health(points=1000, full=1000)
    arms = Arms()
    tasks = ow.Tasks()


class Pad(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)
    aim = ow.Angle(bits=16)
    fire = ow.Bool()
    reload = ow.Bool()
    weapon = ow.Int(0, 7)


class Range:
    def __init__(self, table, weapon="laser", ammo=100, at=(100, 100), save=None, **joining):
        game = ow.Game("range", entities=[Fighter], input=Pad, size_m=256)
        game.use(Terrain(LAND))
        self.combat, self.told = game.use(Combat(table)), []
        game.on_event(ow.Event)(lambda world, event: self.told.append((world.time_s, event)))
        self.sim = ow.Simulation(game, save=save)
        self.world, self.ann = self.sim.world, self.sim.join("ann", **joining)
        self.sim.run(0.5)
        self.player = self.world.spawn(Fighter, at=at, controller=self.ann.session)
        self.combat.give(self.world, self.player, weapon, ammo)

    def hold(self, seconds, **pad):
        self.sim.run(0.5)
        self.ann.set_input(**pad)
        self.sim.run(seconds)

    def events(self, cls):
        return [event for _, event in self.told if isinstance(event, cls)]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    (path := tmp_path_factory.mktemp("combat") / "weapons.toml").write_text(TABLE)
    return path


def test_a_held_trigger_keeps_to_the_rate_the_magazine_and_the_reload(table):
    it = Range(table, ammo=9)
    it.hold(8, fire=True)
    times_s = np.array([at_s for at_s, event in it.told if isinstance(event, Shot)])
    wanted_s = [n / 6 for n in range(6)] + [5 / 6 + 2 + n / 6 for n in range(3)]
    assert times_s - times_s[0] == pytest.approx(wanted_s, abs=0.075)
    assert it.ann.me.arms.belt.carried["laser"].loaded == 0
    assert [event.kind for event in it.events(Disturbance)] == ["gunshot"] * 2


def test_changing_weapons_gains_no_shots_and_drops_a_reload(table):
    it = Range(table)
    it.combat.give(it.world, it.player, "club", draw=False)
    it.hold(1.2, fire=True)
    assert it.ann.me.arms.belt.is_reloading
    for slot in (2, 1) * 10:
        it.ann.set_input(weapon=slot)
        it.sim.run(0.1)
    assert len(it.events(Shot)) == 6
    it.hold(0.1, fire=False, weapon=4)
    assert (it.ann.me.arms.weapon, it.ann.me.arms.belt.carried["laser"].loaded) == ("club", 0)


@pytest.mark.parametrize(
    ("weapon", "at", "victim_x", "is_hit"),
    [
        ("laser", (100, 100), 135, True),
        ("laser", (100, 100), 145, False),
        ("laser", (100, 170), 120, False),
        ("club", (100, 100), 101.4, True),
        ("club", (100, 100), 103, False),
    ],
)
def test_a_hit_needs_range_and_a_clear_line(table, weapon, at, victim_x, is_hit):
    it = Range(table, weapon, at=at)
    victim = it.world.spawn(Fighter, at=(victim_x, at[1]))
    it.hold(0.2, fire=True)
    assert (victim.health.points < 1000) == it.events(Shot)[0].is_hit == is_hit
    assert {(event.by, event.weapon) for event in it.events(Hurt)} <= {(it.player, weapon)}


def test_running_recoil_and_a_swinging_aim_each_widen_the_spread(table):
    def spread_deg(every_s, swing=0.0, **pad):
        it, errors = Range(table, "hose", at=(20, 20)), []
        it.hold(0.5, **pad)
        for n in range(24):
            it.combat.fire(it.world, it.player, aim := swing * (n % 2))
            it.sim.run(every_s)
            shot = it.events(Shot)[-1]
            errors.append(math.atan2(shot.to_y - shot.y, shot.to_x - shot.x) - aim)
        return math.degrees(np.sqrt(np.mean(np.square(errors))))

    calm, rapid = spread_deg(1), spread_deg(0.1)
    assert calm == pytest.approx(0.5, rel=0.35)
    assert rapid > 1.8 * calm
    assert spread_deg(0.1, swing=0.7) > 1.8 * rapid
    assert spread_deg(1, y=1) > 3 * calm


def test_a_lagging_player_hits_the_runner_that_they_see(table):
    it = Range(table, link=ow.Link(latency_ms=100), predict=True)
    runner = it.world.spawn(Fighter, at=(115, 90))
    runner.tasks.start(ow.GoTo((115, 140), speed_m_s=4))
    for tick in range(45):
        it.sim.step()
        if seen := it.ann.world.get(runner.id):
            x, y, _, _ = it.ann.drawn(seen)
            it.ann.set_input(aim=math.atan2(y - 100, x - 100), fire=tick > 25)
    assert [shot.is_hit for shot in it.events(Shot)][:4] == [True] * 4


def test_a_bomb_is_lobbed_and_its_blast_is_stopped_by_a_wall(table):
    it = Range(table, "bomb", at=(108, 160))
    target, near, shielded = it.world.spawn_many(Fighter, at=[(108, 180), (105, 181), (112, 180)])
    it.hold(0.4, fire=True, aim=math.pi / 2)
    it.ann.set_input(fire=False)
    assert it.world.all(Projectile)[0].transform.z > 2
    it.sim.run(2)
    assert target.health.points < near.health.points < shielded.health.points == 1000
    assert "explosion" in [event.kind for event in it.events(Disturbance)]
    assert len(it.world.all(Projectile)) == 0


def test_a_pickup_goes_to_exactly_one_taker_who_needs_it_and_comes_back(table):
    it = Range(table)
    bob, cat = (
        it.world.spawn(Fighter, at=at, controller=it.sim.join().session, health={"points": 500})
        for at in ((101, 100.8), (101, 99.3))
    )
    it.combat.spawn_pickup(it.world, "health", (100.6, 100), 100, respawn_s=3)
    it.sim.run(2)
    assert (it.player.health.points, bob.health.points, cat.health.points) == (1000, 500, 600)
    assert len(it.ann.world.all(Pickup)) == 0
    it.sim.run(2)
    assert (bob.health.points, cat.health.points) == (500, 700)


def test_a_character_fights_to_the_death_and_the_loser_drops_its_gun(table):
    it = Range(table, "club", at=(50, 50))
    thug, victim = it.world.spawn_many(Fighter, at=[(100, 100), (108, 100)], health={"points": 12})
    it.combat.give(it.world, thug, "club")
    it.combat.give(it.world, victim, "laser", 6)
    attack = thug.tasks.start(Attack(victim))
    it.sim.run(10)
    assert (attack.status, [event.by for event in it.events(Died)]) == ("done", [thug])
    (gun,) = it.world.all(Pickup)
    it.player.transform.x, it.player.transform.y = gun.transform.x, gun.transform.y + 0.9
    it.sim.run(0.5)
    assert it.ann.me.arms.belt.carried["laser"].loaded == 6
    assert not it.combat.fire(it.world, victim, 0)


def test_a_projectile_in_flight_outlives_a_save(table, tmp_path):
    it = Range(table, "bomb", save=tmp_path / "range.db")
    victim = it.world.spawn(Fighter, at=(120, 100))
    it.hold(0.3, fire=True)
    it.sim.stop()
    it = Range(table, save=tmp_path / "range.db")
    it.sim.run(2)
    assert it.world.get(victim.id).health.points < 1000
    it.sim.stop()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("magazin = 1", "Did you mean 'magazine'"),
        ("blast_m = 3", "only a projectile"),
        ("magazine = 5000", "more than max_ammo"),
        ("pellets = 0", "cannot be 0"),
    ],
)
def test_a_bad_weapon_is_refused_with_its_line(tmp_path, line, cause):
    good = '[gun]\nkind = "hitscan"\ndamage = 1\nrate_hz = 1\nrange_m = 9\n'
    (tmp_path / "bad.toml").write_text(good + line)
    with pytest.raises(ow.DataError, match=rf"bad.toml\D*6\b.*{cause}"):
        Combat(tmp_path / "bad.toml")
