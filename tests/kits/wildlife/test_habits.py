import numpy as np
import pytest
from wilds import apart_m, arrive, coast, put, ranger, wilds

import overworld as ow
from gameplay.wildlife.habits import Hunt
from overworld.kits.damage import Hurt, hurt, revive
from overworld.kits.senses import Disturbance, disturb
from overworld.kits.sky import Sky
from overworld.kits.terrain import Terrain
from overworld.kits.wildlife import Animal, Wildlife

MIDDLE = (128, 128)


def pasture(player=(128, 100), *, holds=False, **options):
    sim = wilds(environment="static", **{"tick_hz": 5} | options)
    arrive(sim, player, takes_authority=holds)
    return sim, Wildlife.of(sim.world).spawn


def watch(sim, seconds, look):
    seen = []
    for _ in range(round(seconds * sim.world.tick_hz)):
        sim.step()
        seen.append(look())
    return seen


def test_the_kit_works_alone():
    game = ow.Game("bare", size_m=200, tick_hz=4)
    game.use(Wildlife(mode="cruel"))
    sim = ow.Simulation(game)
    sim.join("ann")
    sim.world.sessions[0].viewpoint = (100, 100)
    sim.run(seconds=4)
    assert (len(sim.world.all(Animal)), Wildlife.of(sim.world).mode) == (26, "cruel")


def test_a_herd_grazes_and_keeps_to_its_leader():
    sim, spawn = pasture(rest_s=1)
    leader = spawn("zebra", MIDDLE)
    stray = spawn("zebra", (160, 128), leader=leader)
    moods = watch(sim, 24, lambda: leader.habits.mood)
    assert {"grazing", "roaming"} <= set(moods)
    assert (apart_m(leader, MIDDLE) > 0, apart_m(stray, leader) < 14) == (True, True)
    assert leader.transform.z == 66


@pytest.mark.parametrize(("hour", "moods"), [(12, [False, True]), (0, [True, False])])
def test_each_species_sleeps_in_its_own_hours(hour, moods):
    sim, spawn = pasture(hour=hour)
    animals = [spawn("zebra", (100, 128)), spawn("lion", (156, 128))]
    sim.run(seconds=1)
    assert [animal.habits.mood == "asleep" for animal in animals] == moods


def test_animals_stay_put_in_a_storm():
    sim, spawn = pasture()
    Sky.of(sim.world).set_weather("storm")
    zebra = spawn("zebra", MIDDLE)
    sim.run(seconds=3)
    assert apart_m(zebra, MIDDLE) == 0


@pytest.mark.parametrize("holds", [False, True])
@pytest.mark.parametrize("fright", ["player", "predator", "gunshot", "blow", None])
def test_a_shy_animal_runs_from_what_frightens_it(fright, holds):
    sim, spawn = pasture(holds=holds, roam_m=0, mode="harmless")
    zebra, source = spawn("zebra", MIDDLE), (128, 122)
    sim.run(seconds=1.5)
    assert zebra.is_authority != holds
    if fright == "player":
        put(ranger(sim), source)
    elif fright == "predator":
        spawn("polar_bear", source)
    elif fright == "gunshot":
        disturb(sim.world, "gunshot", source, heard_m=60)
    elif fright == "blow":
        hurt(sim.world, zebra, 5, by=ranger(sim))
    sim.run(seconds=4)
    assert (zebra.transform.y > 145) == (fright is not None)


@pytest.mark.parametrize("holds", [False, True])
def test_a_hungry_predator_runs_down_its_prey_and_then_rests(holds):
    sim, spawn = pasture((128, 85), holds=holds, roam_m=0, hour=0, despawn_m=200)
    tiger, cows = spawn("tiger", (120, 128)), [spawn("brown_cattle", (x, 128)) for x in (130, 108)]
    tiger.habits.urges.hungry_s = 0
    sim.tune({"behaviour_detail": False})  # at 5 Hz a far animal's turns would be 6 s apart
    heard = []
    arrive(sim, (128, 80)).on_event(Disturbance)(lambda event: heard.append(event.kind))
    sim.run(seconds=14)
    assert set(heard) == {"hunt"}
    assert sorted(cow.health.is_dead for cow in cows) == [False, True]
    assert tiger.habits.mood != "hunting"
    assert sim.counters.get("writes_refused", 0) == 0


@pytest.mark.parametrize(("mode", "is_attacked"), [("survival", True), ("harmless", False)])
def test_a_harmless_animal_starts_no_attack_but_answers_one(mode, is_attacked):
    sim, spawn = pasture((128, 123), roam_m=0, mode=mode)
    bear = spawn("black_bear", MIDDLE)
    sim.run(seconds=2)
    assert (ranger(sim).health.points < 100) == is_attacked
    hurt(sim.world, bear, 5, by=ranger(sim))
    sim.run(seconds=2)
    assert ranger(sim).health.points < 100


def test_a_holder_cannot_set_an_animal_on_a_player():
    sim, spawn = pasture((128, 127), roam_m=0, mode="harmless")
    holder, bear, blows = (
        arrive(sim, (128, 129), takes_authority=True),
        spawn("brown_bear", MIDDLE),
        [],
    )
    sim.run(seconds=1.5)
    victim = holder.world.get(ranger(sim).id)
    holder.world.get(bear.id).tasks.start(Hunt(target=victim, until_s=100))
    blows = watch(sim, 2, lambda: [it for it in holder.take_events() if isinstance(it, Hurt)])
    assert (any(blows), ranger(sim).health.points) == (False, 100)


def test_nothing_attacks_through_a_wall_or_a_cave_s_roof():
    sim, spawn = pasture((170, 130), land=coast(), roam_m=0)
    arrive(sim, (199.5, 50))
    bears = [spawn("polar_bear", (170, 130, 68)), spawn("polar_bear", (204.5, 50))]
    assert not any(watch(sim, 2, lambda: "hunting" in [it.habits.mood for it in bears]))


@pytest.mark.parametrize("holds", [False, True])
def test_each_animal_keeps_to_its_element_whatever_its_task(holds):
    sim, spawn = pasture((135, 128), land=coast(), holds=holds, mode="harmless", despawn_m=200)
    fish, bear = spawn("sea_bass", (88, 128, 62)), spawn("black_bear", (180, 130, 68))
    fish.tasks.start(ow.GoTo((120, 128), speed_m_s=5))
    bear.tasks.start(ow.GoTo((230, 170), speed_m_s=8))
    ground = Terrain.of(sim.world)
    for x, z in watch(sim, 5, lambda: (fish.transform.x, fish.transform.z)):
        assert ground.height(x, 128) < z < 64
    assert fish.transform.x > 97
    assert (189 < bear.transform.x <= 190.02, 145 < bear.transform.y <= 160.02) == (True, True)
    assert (bear.transform.z, bear.is_authority) == (68, not holds)


def test_a_bird_flies_over_a_wall_and_lands():
    sim, spawn = pasture((190, 100), land=coast(), roam_m=0, rest_s=100)
    raven = spawn("raven", (198, 50))
    sim.step()
    raven.tasks.start(ow.GoTo((212, 50), speed_m_s=5))
    path = watch(sim, 7, lambda: (raven.transform.x, raven.transform.z))
    assert min(z for x, z in path if 200 < x < 204) >= 82
    assert (max(z for _, z in path) > 86, path[-1]) == (True, (212, 78))


def test_an_animal_changes_hands_in_mid_flight_and_runs_on():
    sim, spawn = pasture((128, 120), tick_hz=10)
    zebra = spawn("zebra", MIDDLE)
    sim.run(seconds=0.6)
    assert (zebra.habits.mood, zebra.is_authority) == ("fleeing", True)
    holder = arrive(sim, (100, 128), takes_authority=True)
    path = watch(sim, 1.5, lambda: zebra.transform.y)
    assert holder.world.get(zebra.id).is_authority
    assert holder.world.get(zebra.id).tasks.find("Bolt").status == "running"
    assert (np.diff(path).min() >= 0, path[-1] - path[0] > 8) == (True, True)


def test_a_revived_animal_takes_up_its_habits_again():
    sim, spawn = pasture()
    zebra = spawn("zebra", MIDDLE)
    sim.step()
    hurt(sim.world, zebra, 1000)
    sim.run(seconds=1)
    assert zebra.tasks.find("Roam") is None
    revive(sim.world, zebra)
    sim.run(seconds=1)
    assert zebra.tasks.find("Roam") is not None
