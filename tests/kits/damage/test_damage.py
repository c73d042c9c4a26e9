from collections import Counter

import pytest

import overworld as ow
from overworld.kits.damage import Cause, Damage, Dead, Died, Health, Hurt, heal, hurt, revive
from overworld.kits.population import Presence
from overworld.kits.senses import Disturbance
from overworld.trials.trial import Trial


class Knight(ow.Entity, migration=ow.Migration.NEAREST):
    transform = ow.Transform()
    health = Health()
    tasks = ow.Tasks()


class Squire(ow.Entity):
    transform = ow.Transform()
    health = Health()
    presence = Presence()


def joust(save=None, **settings):
    game, told = ow.Game("joust", entities=[Knight, Squire]), []
    game.use(Damage(**settings))
    for event in (Hurt, Died, Disturbance):
        game.on_event(event)(lambda world, event: told.append(event))
    return ow.Simulation(game, save=save), told


@pytest.mark.parametrize(
    ("blow", "points", "armour"),
    [
        ({}, 90, 0),
        ({"height_m": 1.7}, 70, 0),
        ({"height_m": 0.3}, 95, 0),
        ({"cause": "fall"}, 80, 10),
        ({"cause": "fall", "weapon": "acid"}, 48, 2),
    ],
)
def test_the_cause_the_place_and_the_armour_decide_what_is_lost(blow, points, armour):
    sim, _ = joust(causes={"acid": Cause(3, armour_share=8 / 60)})
    knight = sim.world.spawn(Knight, health={"armour": 10})
    hurt(sim.world, knight, 20, **blow)
    sim.step()
    assert (knight.health.points, knight.health.armour) == pytest.approx((points, armour))


def test_a_step_can_be_replaced_and_one_that_is_added_can_cancel_the_rest():
    game = ow.Game("joust", entities=[Knight])
    damage, told = game.use(Damage()), []
    game.on_event(Hurt)(lambda world, event: told.append(event.amount))
    assert " ".join(damage.steps) == "attacker weapon location armour amount credit crime"
    damage.steps["armour"] = lambda world, blow: setattr(blow, "amount", blow.amount / 4)

    def parry(world, blow):
        blow.is_cancelled = blow.location == "head"

    damage.add_step("parry", parry, after="location")
    sim = ow.Simulation(game)
    knight = sim.world.spawn(Knight, health={"armour": 50})
    for height_m in (1.7, 1.0):
        hurt(sim.world, knight, 20, height_m=height_m)
    sim.step()
    assert (told, knight.health.points, knight.health.armour) == ([5], 95, 50)


def test_two_fatal_blows_in_one_tick_give_one_kill_to_the_first():
    sim, told = joust()
    red, blue, victim = sim.world.spawn_many(Knight, at=[(1, 5), (9, 5), (5, 5)])
    hurt(sim.world, victim, 500, by=red)
    hurt(sim.world, victim, 500, by=blue)
    sim.step()
    crime, hit, death = told
    assert (crime.kind, crime.by, crime.to) == ("murder", red, victim)
    assert (hit.amount, hit.direction, death.by) == (100, 0, red)


@pytest.mark.parametrize(("wait_s", "has_credit"), [(9, True), (11, False)])
def test_a_fatal_fall_is_put_down_to_a_recent_attacker(wait_s, has_credit):
    sim, told = joust()
    red, victim = sim.world.spawn_many(Knight, 2)
    hurt(sim.world, victim, 1, by=red)
    sim.run(wait_s)
    hurt(sim.world, victim, 500, cause="fall")
    sim.step()
    assert told[-1].by == (red if has_credit else None)


def test_the_dead_do_nothing_until_they_are_revived():
    sim, _ = joust()
    knight = sim.world.spawn(Knight, at=(5, 5))
    stroll = knight.tasks.start(ow.Wander())
    hurt(sim.world, knight, 100)
    sim.step()
    lay_at = knight.transform.x
    knight.tasks.start(ow.GoTo((50, 5)))
    heal(sim.world, knight, 50)
    sim.run(8)
    assert (stroll.status, knight.health.points, knight.transform.x) == ("aborted", 0, lay_at)
    revive(sim.world, knight)
    sim.run(1)
    assert knight.health.points == 100
    assert knight.tasks.find(Dead) is None
    assert knight.transform.x > lay_at


def test_healing_stops_at_full():
    sim, _ = joust()
    knight = sim.world.spawn(Knight, health={"points": 70})
    heal(sim.world, knight, 50, armour=5)
    sim.step()
    assert (knight.health.points, knight.health.armour) == (100, 5)


def test_a_player_respawns_at_the_games_place():
    sim, _ = joust(respawn_s=2, respawn_at=lambda world, entity: (300, 400))
    ann = sim.join()
    hurt(sim.world, sim.world.spawn(Squire, controller=ann.session), 100)
    sim.run(1.5)
    assert ann.me.health.is_dead
    sim.run(1.5)
    assert (ann.me.health.points, ann.me.transform.x) == (100, 300)


def test_only_an_ambient_body_is_cleared_away():
    sim, _ = joust(corpse_s=2)
    stray, hero = (sim.world.spawn(Squire, presence={"origin": it}) for it in ("ambient", "script"))
    hurt(sim.world, stray, 100)
    hurt(sim.world, hero, 100)
    sim.run(1.5)
    assert stray.alive
    sim.run(1.5)
    assert (stray.alive, hero.alive) == (False, True)


def test_blows_that_wait_their_turn_outlive_a_save(tmp_path):
    sim, _ = joust(tmp_path / "joust.db")
    knight, gone = sim.world.spawn_many(Knight, 2, health={"points": 1000})
    for _ in range(300):
        hurt(sim.world, knight, 1, by=gone)
    sim.step()
    assert knight.health.points == 1000 - 256
    sim.world.despawn(gone)
    sim.stop()
    sim, _ = joust(tmp_path / "joust.db")
    sim.step()
    assert sim.world.get(knight.id).health.points == 700
    sim.stop()


def test_mistakes_are_named():
    with pytest.raises(ow.DeclarationError, match="Did you mean 'armour'"):
        Damage().add_step("mine", print, after="armor")
    with pytest.raises(ow.DeclarationError, match="no location 'tail'"):
        Damage(locations={"tail": 3})


def test_under_chaos_each_hit_counts_once_and_each_kill_has_one_credit():
    game = ow.Game("melee", entities=[Knight, Squire], size_m=60)
    game.use(Damage())
    struck, kills = Counter(), Counter()
    game.on_start(lambda world: world.spawn_many(Knight, at=world.rng.uniform(0, 60, (12, 2))))
    game.on_join(lambda world, who: world.spawn(Squire, at=(30, 30), controller=who))
    game.on_event(Died)(lambda world, event: kills.update([(event.victim.id, event.by.id)]))

    @game.system(ow.Phase.DECIDE, every_s=0.4)
    def strike(world, dt_s):
        victim, by = world.all(Knight)[world.rng.choice(12, 2, replace=False)]
        struck[victim.id] += 1
        hurt(world, victim, 10, by=by)

    @game.invariant
    def adds_up(world):
        return all(k.health.points == max(100 - 10 * struck[k.id], 0) for k in world.all(Knight))

    outcome = Trial(game, seed=3, faults="chaos", behaviours=[None] * 3, tunables={}).run(40)
    assert outcome.violations == []
    assert outcome.migrations > 40
    dead = sorted(knight for knight, times in struck.items() if times >= 10)
    assert sorted(victim for victim, _ in kills.elements()) == dead != []
