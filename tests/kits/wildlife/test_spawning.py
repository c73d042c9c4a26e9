"""Caps, valid points and the passes: the properties 2, 3, 5 and 7 of spawning."""

import numpy as np
import pytest
from wilds import (
    NO_CAPS,
    apart_m,
    arrive,
    births,
    coast,
    live,
    meadow,
    put,
    ranger,
    wild_game,
    wilds,
)

import overworld as ow
from overworld.kits.sky import Sky
from overworld.kits.terrain import Terrain, sketch
from overworld.kits.wildlife import Animal, SpawnRule, Wildlife

MIDDLE = (128, 128)
STILL = {"roam_m": 0, "herd_m": 4096, "mode": "harmless"}
COWS = {"species": None, "rules": [SpawnRule("cows", "brown_cattle", lambda world, site: 1)]}


def at_birth(game):
    """Gives a list that fills with (animal, x, y, z), before anything has moved them."""
    born, known = [], set()

    @game.system(ow.Phase.SENSE, after="spawn_wildlife")
    def note(world, dt_s):
        for animal in world.all(Animal):
            if animal.id not in known:
                known.add(animal.id)
                born.append((animal, animal.transform.x, animal.transform.y, animal.transform.z))

    return born


@pytest.mark.parametrize(
    ("places", "settings", "expected"),
    [
        ([], {}, 0),
        ([MIDDLE], {}, 26),
        ([MIDDLE, MIDDLE], {}, 26),
        ([(60, 60), (196, 196)], {}, 52),
        ([(60, 60), (196, 196)], {"ceiling": 30}, 30),
    ],
)
def test_shares_and_the_ceiling_are_reached_and_never_passed(places, settings, expected):
    sim = wilds(*places, **STILL, **NO_CAPS, **settings)
    sim.run(seconds=4)
    counts = Wildlife.of(sim.world).counts
    assert counts["born"] - counts["stored"] == len(live(sim)) == expected
    assert all((apart_m(live(sim), at) <= 60).sum() <= 26 for at in places)


@pytest.mark.parametrize(("mode", "share"), [("harmless", 6), ("cruel", 12)])
def test_a_full_population_does_not_block_the_other(mode, share):
    sim = wilds(MIDDLE, **STILL | {"mode": mode}, **NO_CAPS, hunt_m=0)
    sim.run(seconds=4)
    assert (len(live(sim, "regular")), len(live(sim, "night"))) == (26, 0)
    Sky.of(sim.world).set_time(0)
    assert sum(animal.creature.population == "night" for animal in births(sim, 6)) == share

    sim = wilds(MIDDLE, hour=0, **STILL, **NO_CAPS)
    for _ in range(6):
        Wildlife.of(sim.world).spawn("gray_wolf", (170, 128), population="night")
    assert [animal.creature.population for animal in births(sim, 4)] == ["regular"] * 26


def test_no_group_starts_where_the_local_cap_is_met():
    game = wild_game(**COWS, **STILL, share=1000, new_chunk_attempts=40)
    born, sim = at_birth(game), ow.Simulation(game)
    arrive(sim, MIDDLE, schema_only=True)
    ranger(sim).transform.z = -100  # out of their sight, so that none runs
    for animal in births(sim, 4):
        animal.presence.active = False
    places = np.array([(x, y) for _, x, y, _ in born])
    near = [(np.hypot(*(places[:n] - at).T) <= 15.5).sum() for n, at in enumerate(places)]
    assert (len(places) > 30, max(near)) == (True, 2)


def test_stored_animals_count_towards_the_local_cap_and_the_periodic_skip():
    def counts_with(stored):
        sim = wilds(**COWS, environment="static", fade_s=1000, periodic_s=1, local_m=100)
        for _ in range(stored):
            Wildlife.of(sim.world).spawn("duck", MIDDLE)
        sim.run(seconds=2)
        sim.tune({"wildlife_environment": "living"})
        arrive(sim, MIDDLE)
        sim.run(seconds=3)
        return Wildlife.of(sim.world).counts

    assert counts_with(2)["born"] == 1
    few, many = counts_with(51), counts_with(52)
    assert (few["born"], few["periodic"], many["periodic"]) == (0, 3, 0)


def test_every_animal_is_born_at_a_valid_point_that_a_row_matches():
    game = wild_game(coast(), **STILL, **NO_CAPS, share=1000)
    born, sim = at_birth(game), ow.Simulation(game, seed=2)
    arrive(sim, (125, 128))
    sim.run(seconds=4)
    ground, media = Terrain.of(sim.world), set()
    for animal, x, y, z in born:
        species, land_m = animal.appearance.species, ground.height(x, y)
        media.add(medium := animal.creature.medium)
        assert 0.4 <= x % 1 <= 0.6
        assert 0.4 <= y % 1 <= 0.6
        if medium == "water":
            assert land_m <= z <= 64
            assert ground.read("shore", x, y) < -2
            assert species.endswith(("shark", "barracuda", "sea_bass", "ray", "orca", "beluga"))
        elif medium == "cave":
            assert (150 < x < 190, 100 < y < 160, z) == (True, True, pytest.approx(69.1))
            assert species in ("black_bear", "brown_bear", "tiger", "jaguar", "leopard", "hyena")
        else:
            assert z == pytest.approx(max(land_m, 64) + 1.1)
            assert land_m >= 64 or species in ("seagull", "pigeon", "sparrow")
            assert medium == "air" or ground.read("shore", x, y) > 20
    assert media == {"land", "air", "cave", "water"}


@pytest.mark.parametrize(
    ("options", "population", "is_born"),
    [
        ({"hour": 0}, "night", True),
        ({"hour": 12}, "night", False),
        ({"hour": 0, "light": 7}, "night", True),
        ({"hour": 0, "light": 8}, "night", False),
        ({"hour": 12, "height": 252}, "regular", True),
        ({"hour": 12, "height": 253}, "regular", False),
        ({"hour": 12, "top": 3}, "regular", False),
    ],
)
def test_light_height_and_obstacles_bar_births(options, population, is_born):
    layers = {name: value for name, value in options.items() if name != "hour"}
    sim = wilds(MIDDLE, land=meadow(**layers), hour=options["hour"], **STILL)
    sim.run(seconds=4)
    assert bool(len(live(sim, population))) == is_born


def test_caves_gain_animals_only_by_day_and_heights_follow_the_sea_level():
    sim = wilds(land=coast())
    assert "cave_bear" in Wildlife.of(sim.world).suitability(170, 130, "cave")
    Sky.of(sim.world).set_time(0)
    assert Wildlife.of(sim.world).suitability(170, 130, "cave") == {}
    for height_m, has_cattle in ((5, True), (6, False)):
        sim = wilds(land=sketch(256, height=height_m, temperature=10))
        assert ("brown_cattle" in Wildlife.of(sim.world).suitability(*MIDDLE)) == has_cattle


def test_a_static_world_has_no_births_and_leaves_its_chunks_unmarked():
    sim = wilds(MIDDLE, hour=0, environment="static", periodic_s=1)
    sim.run(seconds=5)
    assert (len(live(sim)), Wildlife.of(sim.world).is_populated(*MIDDLE)) == (0, False)
    sim.tune({"wildlife_environment": "living"})
    sim.run(seconds=4)
    assert Wildlife.of(sim.world).is_populated(*MIDDLE)


@pytest.mark.parametrize("births_per_tick", [26, 1])
def test_each_chunk_gets_one_first_pass_within_four_seconds(births_per_tick):
    sim = wilds(MIDDLE, (130, 128), births_per_tick=births_per_tick, share=1000, **STILL)
    centres = [(x, y) for x in range(8, 256, 16) for y in range(8, 256, 16)]
    active = [(x, y) for x, y in centres if min(np.hypot(x - n, y - 128) for n in (128, 130)) <= 48]
    fauna = Wildlife.of(sim.world)
    for _ in range(2):
        sim.run(seconds=4)
        assert [at for at in centres if fauna.is_populated(*at)] == active
        assert fauna.counts["chunks populated"] == len(active)


def test_a_chunk_waits_for_its_terrain():
    sim = wilds(MIDDLE, share=0)
    ground, fauna = Terrain.of(sim.world), Wildlife.of(sim.world)
    slots = ground._pool.slots.copy()
    ground._pool.slots[1, 1] = 0
    sim.run(seconds=4)
    assert (fauna.is_populated(120, 120), fauna.is_populated(136, 136)) == (True, False)
    ground._pool.slots[:] = slots
    sim.run(seconds=4)
    assert fauna.is_populated(136, 136)


def test_winter_has_half_the_periodic_attempts():
    def attempts_in(season):
        sim = wilds(MIDDLE, (40, 40), season=season, tick_hz=1, share=0)
        sim.run(seconds=120)
        return Wildlife.of(sim.world).counts["periodic"]

    assert (attempts_in("summer"), attempts_in("winter")) == (4, 2)


def test_the_periodic_pass_keeps_to_a_ring_and_away_from_other_players():
    game = wild_game(**COWS, **NO_CAPS, new_chunk_attempts=0, periodic_s=0, periodic_attempts=4)
    born, sim, places = at_birth(game), ow.Simulation(game), [MIDDLE, (160, 128)]
    for at in places:
        arrive(sim, at)
    sim.run(seconds=4)
    nearest_m = [min(np.hypot(x - px, y - py) for px, py in places) for _, x, y, _ in born]
    assert len(born) > 20
    assert 24 <= min(nearest_m) <= max(nearest_m) <= 48


@pytest.mark.parametrize("tick_hz", [2, 10])
def test_the_night_makes_two_attempts_a_chunk_in_four_seconds_at_any_tick_rate(tick_hz):
    land = meadow(ground="pavement")
    sim = wilds(
        MIDDLE, land=land, hour=0, tick_hz=tick_hz, new_chunk_attempts=0, periodic_attempts=0
    )
    sim.run(seconds=4)
    counts = Wildlife.of(sim.world).counts
    assert counts["surface"] + counts["cave"] + counts["water"] == 2 * counts["chunks populated"]


def test_a_town_has_no_births_in_sight_or_on_pavements_or_in_its_districts():
    land = sketch(
        256,
        ground=lambda x, y: np.where(x % 8 < 4, "pavement", "grass"),
        districts=["wild", "homes"],
        district=lambda x, y: np.where(y < 60, "homes", "wild"),
    )
    town = {"clear_m": 110, "barren_grounds": ["pavement"], "barren_districts": ["homes"]}
    game = wild_game(land, **town, share=60, periodic_s=1)
    born, sim = at_birth(game), ow.Simulation(game)
    client = arrive(sim, (20, 20))
    sim.run(seconds=4)
    assert (len(born), len(client.world.all(Animal))) == (60, 0)
    assert all(np.hypot(x - 20, y - 20) >= 110 and x % 8 > 4 and y > 60 for _, x, y, _ in born)
    put(ranger(sim), (110, 110))
    sim.step()
    assert len(client.world.all(Animal))


def test_the_literal_profile_reads_radii_in_chunks():
    sim = wilds((1, 1), profile="literal", share=0)
    sim.run(seconds=4)
    assert Wildlife.of(sim.world).counts["chunks populated"] == 256
