"""Hits, falls and crashes, at home and while lent."""

import numpy as np
import pytest
from kits.physics.playground import (
    Car,
    Crate,
    Heard,
    Person,
    Player,
    make_game,
    place,
    play,
    start,
    track,
)

import overworld as ow
from overworld.kits.damage import hurt, revive
from overworld.kits.physics import Knock, Physics, Ragdoll
from overworld.trials.trial import Trial


@pytest.mark.parametrize(
    ("cause", "reaction"), [("shot", "clutch"), ("explosion", "thrown"), ("cudgel", "stagger")]
)
def test_a_hit_floors_a_walker_who_gets_up_where_it_lies_and_goes_on(cause, reaction):
    sim, world = start()
    ann, _ = play(sim, (10, 10))
    person = world.spawn(Person, at=(20, 20))
    errand = person.tasks.start(ow.GoTo((20, 23), speed_m_s=3))
    sim.run(seconds=0.5)
    hurt(world, person, 10, cause=cause, direction=0)
    sim.run(seconds=0.1)
    seen = ann.world.get(person.id).tasks.find(Ragdoll)
    assert (seen.cause, seen.reaction, errand.status) == (cause, reaction, "suspended")
    stances = []
    while errand.status != "done":
        assert world.time_s < 10
        before, stance = np.array(place(person)), person.character.stance
        sim.step()
        step = np.array(place(person)) - before
        assert np.linalg.norm(step) < (0.45 if stance == "down" else 0.151)
        assert stance != "rising" or not step.any()
        stances += [stance] * (stance not in stances)
    assert (stances, place(person)) == (["down", "rising", "upright"], pytest.approx((20, 23, 0)))


def test_a_player_who_is_down_ignores_its_input_and_is_not_kept_down_by_more_hits():
    sim, world = start()
    ann, player = play(sim, (20, 20))
    hurt(world, player, 1, direction=0)
    sim.step()
    ann.set_input(y=1)
    while player.character.stance != "upright":
        assert (player.transform.y, world.time_s < 2) == (20, True)
        hurt(world, player, 1, direction=0) if player.character.down_s > 0.1 else None
        sim.step()
    sim.run(seconds=0.5)
    assert player.transform.y > 21


def test_causes_can_be_given_their_own_knocks_or_none():
    sim, world = start(physics=Physics(knocks={"blow": None, "taser": Knock("crumple", 5)}))
    punched, burnt, tased = people = world.spawn_many(Person, at=[(20, 20), (30, 20), (40, 20)])
    for person, cause in zip(people, ("blow", "fire", "taser"), strict=True):
        hurt(world, person, 5, cause=cause)
    sim.run(seconds=0.2)
    assert [it.character.reaction for it in (punched, burnt, tased)] == ["none", "none", "crumple"]


def test_a_fall_hurts_by_its_height_and_deep_water_breaks_it():
    sim, world = start(sea_level_m=10, height=lambda x, y: np.where(x < 50, 12, 0))
    people = world.spawn_many(Person, at=[(20, 20, 14), (30, 20, 20), (40, 20, 32), (60, 20, 30)])
    sim.run(seconds=2.5)
    assert people.health.points.tolist() == pytest.approx(
        [100, 100 - 0.5 * (2 * 9.81 * 8 - 64), 0, 100], abs=6
    )
    assert [it.character.reaction for it in people] == ["none", "crumple", "limp", "none"]
    assert world.resource(Heard).crashes == []


def test_the_dead_stay_down_until_they_are_revived():
    sim, world = start()
    person = world.spawn(Person, at=(20, 20))
    hurt(world, person, 500)
    sim.run(seconds=5)
    assert (person.character.stance, person.body.is_asleep) == ("down", True)
    revive(world, person, at=(50, 50))
    sim.step()
    assert (person.character.stance, list(person.tasks), place(person)) == (
        "upright",
        [],
        (50, 50, 0),
    )


def test_a_car_hurts_whom_it_strikes_and_only_shoves_at_a_crawl():
    sim, world = start()
    struck, shoved = world.spawn_many(Person, at=[(30, 20), (23, 40)])
    fast, _ = world.spawn_many(Car, at=[(20, 20), (20, 40)], body={"vx": [10, 2]})
    sim.run(seconds=1)
    heard = world.resource(Heard)
    assert (heard.hurts, [it.by for it in heard.crashes]) == ([(struck, fast, "crash")], [fast])
    assert (struck.character.reaction, struck.health.points) == ("tumble", pytest.approx(47.5))
    assert (shoved.character.stance, shoved.transform.x > 24) == ("upright", True)


@pytest.mark.parametrize("lent", [False, True])
@pytest.mark.parametrize("what", ["downed", "sensor"])
def test_a_car_runs_over_the_downed_and_a_sensor_once_and_is_not_slowed(what, lent):
    sim, world = start()
    soft = {"body": {"mode": "sensor"}} if what == "sensor" else {}
    lying = {"character": {"stance": "down", "down_s": 9}} if what == "downed" else {}
    under, spared, beside = world.spawn_many(
        Person, at=[(30, 20), (24, 40), (30, 21.5)], **soft, **lying
    )
    fast, slow = world.spawn_many(Car, at=[(20, 20), (20, 40)])
    if lent:
        fast.visibility = slow.visibility = ow.Visibility(hidden=True)
        lend(sim, under, spared, beside)
    fast.body.vx, slow.body.vx = 10, 3
    sim.run(seconds=2.5)
    assert world.resource(Heard).hurts == [(under, fast, "crash")]
    assert under.health.points == pytest.approx(100 - 0.5 * (10**2 - 4**2))
    assert (fast.body.vx, slow.body.vx, slow.transform.x > 27) == (10, 3, True)
    assert (under.transform.x, under.body.vx) == (30, 0)


def test_only_rays_meet_a_sensor():
    sim, world = start()
    sensor = world.spawn(Car, at=(24, 20), body={"mode": "sensor"})
    ann, player = play(sim, (20, 20), predict=True)
    ann.set_input(x=1)
    sim.run(seconds=2.5)
    assert (player.transform.x > 28, player.transform.y, ann.corrections) == (True, 20, 0)
    assert Physics.of(world).ray((24, 10, 1), (24, 30, 1)).entity == sensor


def lend(sim, *entities):
    holder, _ = play(sim, (25, 30), takes_authority=True, link=ow.Link(latency_ms=60))
    sim.run(seconds=1)
    assert [it.authority_id for it in entities] == [holder.session_id] * len(entities)
    return [holder.world.get(it.id) for it in entities]


def test_a_holder_steps_what_it_holds_and_its_crashes_and_falls_are_judged_once():
    sim, world = start(walls=[(40, 0, 41, 25)])
    car, faller = world.spawn(Car, at=(20, 20)), world.spawn(Person, at=(20, 40))
    held_car, held_faller = lend(sim, car, faller)
    held_car.body.vx, held_faller.transform.z = 20, 6
    sim.run(seconds=0.6)
    assert (car.is_authority, car.transform.x > 26) == (False, True)
    sim.run(seconds=6)
    heard = world.resource(Heard)
    assert sorted(heard.hurts, key=str) == [(car, None, "crash"), (faller, None, "fall")]
    assert (len(heard.crashes), faller.character.stance) == (1, "upright")
    assert (faller.is_authority, sim.counters.get("writes_refused", 0)) == (False, 0)


@pytest.mark.parametrize("lent", ["car", "person", "both"])
def test_a_strike_counts_once_whoever_holds_the_two(lent):
    sim, world = start()
    car, person = world.spawn(Car, at=(15, 20)), world.spawn(Person, at=(30, 20.3))
    for name, entity in (("person", car), ("car", person)):
        entity.visibility = ow.Visibility(hidden=lent == name)
    lend(sim, *{"car": [car], "person": [person], "both": [car, person]}[lent])
    Physics.of(world).push(car, (1200 * 10, 0, 0))
    path = track(sim, person, 3)
    assert world.resource(Heard).hurts == [(person, car, "crash")]
    assert path[-1, 0] > 33


def test_a_push_moves_a_crate_and_topples_a_character_only_if_it_is_hard():
    sim, world = start()
    physics, crate = Physics.of(world), world.spawn(Crate, at=(20, 20), body={"friction": 0})
    nudged, toppled = world.spawn_many(Person, at=[(20, 30), (20, 40)])
    for entity, impulse in ((crate, 100), (nudged, 100), (toppled, 400)):
        physics.push(entity, (impulse, 0, 0))
    sim.step()
    assert (crate.body.vx, nudged.character.stance, toppled.character.stance) == (
        5,
        "upright",
        "down",
    )
    with pytest.raises(ValueError, match="three finite numbers"):
        physics.push(crate, (np.nan, 0, 0))
    with pytest.raises(TypeError, match="no Character"):
        physics.knock_down(crate)


def test_under_chaos_each_fall_hurts_once_and_everyone_gets_up():
    game = make_game()
    game.on_join(lambda world, who: world.spawn(Player, at=(60, 60), controller=who))

    @game.system(ow.Phase.DECIDE, every_s=0.5)
    def drop(world, dt_s):
        if (count := len(world.all(Person))) < 12:
            world.spawn(Person, at=(40 + 3 * count, 90, 40), body={"gravity": 0.15})

    @game.invariant
    def adds_up(world):
        people, hurts = world.all(Person), world.resource(Heard).hurts
        is_once = sorted(victim.id for victim, *_ in hurts) == sorted(people.ids)
        return is_once and (people.character.stance == "upright").all()

    outcome = Trial(game, seed=3, faults="chaos", behaviours=[None] * 2, tunables={}).run(22)
    assert outcome.violations == []
    assert outcome.migrations > 24
