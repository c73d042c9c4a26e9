"""The draw, the shipped rules and mods: the properties 6 and 8 of spawning."""

import csv
from collections import Counter

import numpy as np
import pytest
from wilds import NO_CAPS, births, coast, live, meadow, wilds

import overworld as ow
from gameplay.wildlife.scouting import draw
from gameplay.wildlife.species import DATA
from overworld.kits.sky import Sky
from overworld.kits.terrain import sketch
from overworld.kits.wildlife import SpawnRule, Wildlife

MIDDLE = (128, 128)
ROWS = list(csv.DictReader((DATA / "species.csv").read_text().splitlines()))
HEADER = "rule,species,location,weight"


def fits(seen, weights):
    """Whether chi-squared gives p > 0.001."""
    from scipy.special import chdtrc

    expected = np.sum(seen) * np.divide(weights, np.sum(weights))
    return chdtrc(len(seen) - 1, ((seen - expected) ** 2 / expected).sum()) > 0.001


def test_location_types_are_drawn_thirty_thirty_forty():
    sim = wilds(MIDDLE, land=meadow(top=3), hour=0, night_s=0, night_attempts=256)
    sim.run(seconds=3.5)
    seen = [Wildlife.of(sim.world).counts[name] for name in ("surface", "cave", "water")]
    assert sum(seen) > 100_000
    assert fits(seen, [30, 30, 40])


@pytest.mark.parametrize(
    ("hour", "asked", "common", "rare", "ratio"),
    [
        (12, ("cave", "regular"), "cave_bear", "cave_tiger", 4),
        (0, ("surface", "night"), "night_gray_wolf", "night_tiger", 40),
    ],
)
def test_rules_win_by_their_weights(hour, asked, common, rare, ratio):
    world = wilds(land=coast(), hour=hour).world
    suits = Wildlife.of(world).suitability(170, 130, *asked)
    weights = np.array(list(suits.values()))
    assert suits[common] / suits[rare] == pytest.approx(ratio)
    assert fits(np.bincount(draw(weights, world.rng.random(100_000))), weights)


def test_births_follow_the_weights_and_a_floor_leaves_the_rest_to_nothing(tmp_path):
    (tmp_path / "two.csv").write_text(f"{HEADER}\na,duck,surface,0.3\nb,raven|pigeon,surface,0.2\n")
    plenty = {"share": 1000, "crowding": 1, "new_chunk_attempts": 60, "births_per_tick": 1000}
    sim = wilds(MIDDLE, species=tmp_path / "two.csv", weight_floor=1, **plenty, **NO_CAPS)
    sim.run(seconds=2)
    born, counts = Counter(live(sim).appearance.species), Wildlife.of(sim.world).counts
    nothing = counts["surface"] - counts["born"]
    assert fits([born["duck"], born["raven"], born["pigeon"], nothing], [3, 1, 1, 5])


def test_suitability_is_whole_with_eight_of_a_species_and_quartered_with_nine():
    sim = wilds((170, 128), land=coast(), environment="static")
    fauna = Wildlife.of(sim.world)
    sim.step()
    fauna.spawn("black_bear", (240, 128))  # beyond the nearest player's radius
    for species, population in [("black_bear", "regular"), ("brown_bear", "night")] * 4:
        fauna.spawn(species, (180, 128), population=population)
    eight = fauna.suitability(170, 130, "cave")
    fauna.spawn("black_bear", (180, 128))
    assert eight["cave_bear"] == 1
    assert fauna.suitability(170, 130, "cave") == eight | {"cave_bear": 0.25}


def test_the_rule_counts_are_32_6_10_and_10():
    rules = {row["rule"]: (row["population"], row["location"]) for row in ROWS}
    assert (len(ROWS), list(Counter(rules.values()).values())) == (62, [32, 6, 10, 10])


def matches(row, temperature, humidity, height, shore, ground):
    def bound(name, otherwise):
        return float(row[name] or otherwise)

    return (
        bound("temperature_min", 0) <= temperature <= bound("temperature_max", 15)
        and bound("humidity_min", 0) <= humidity <= bound("humidity_max", 15)
        and height < bound("height_below", "inf")
        and bound("shore_above", "-inf") < shore < bound("shore_below", "inf")
        and (not row["ground"] or ground in row["ground"].split("|"))
    )


def test_every_row_is_reachable_and_the_kernel_agrees_with_the_file():
    """Each 4 m square has a climate of its own; the northern half is under water."""
    rng = np.random.default_rng(5)
    choices = {
        "temperature": [0, 1, 2, 3, 4, 5, 7, 8, 9, 15],
        "humidity": [0, 3, 4, 7, 8, 9, 11, 12],
        "height": [66, 66, 66, 70, 80, 100],
        "shore": [-101, -100, -21, -20, -3, 10, 20, 21, 40, 41, 41, 99, 100, 500],
        "ground": ["grass", "grass", "dirt", "sand", "rock", "snow", "leaves"],
    }
    squares = {name: rng.choice(values, (65, 65)) for name, values in choices.items()}
    squares["height"][32:] = 50
    for n, row in enumerate(ROWS):  # the first squares are cut to fit, since some rows are narrow
        squares["temperature"][0, n] = row["temperature_min"] or 0
        squares["humidity"][0, n] = row["humidity_min"] or row["humidity_max"] or 15
        squares["height"][0, n], squares["shore"][0, n] = 66, int(row["shore_above"] or 0) + 1
        squares["ground"][0, n] = row["ground"].split("|")[-1] or "grass"
    layers = {
        name: lambda x, y, it=it: it[(y // 4).astype(int), (x // 4).astype(int)]
        for name, it in squares.items()
    }
    land = sketch(256, sea_level_m=64, cave_floor=20, cave_roof=24, cave_ground="dirt", **layers)
    world, reached = wilds(land=land).world, set()
    kinds = [
        ("surface", "regular"),
        ("cave", "regular"),
        ("water", "regular"),
        ("surface", "night"),
    ]
    for (location, population), count in zip(kinds, (250, 40, 100, 120), strict=True):
        Sky.of(world).set_time(0 if population == "night" else 12)
        rows = [it for it in ROWS if (it["location"], it["population"]) == (location, population)]
        for n in range(count):
            row, column = n // 64 + 32 * (location == "water"), n % 64
            here = {name: it[row, column] for name, it in squares.items()}
            here |= {"height": 20, "ground": "dirt"} if location == "cave" else {}
            first = {it["rule"]: it for it in reversed(rows) if matches(it, **here)}
            suits = Wildlife.of(world).suitability(
                4 * column + 1.5, 4 * row + 1.5, location, population
            )
            assert suits == {name: float(it["weight"]) for name, it in first.items()}
            reached.update(map(ROWS.index, first.values()))
    assert [row["rule"] for n, row in enumerate(ROWS) if n not in reached] == []


def only(tmp_path, rule):
    lines = (DATA / "species.csv").read_text().splitlines()
    (tmp_path / "one.csv").write_text(
        "\n".join(it for it in lines if it.startswith(("rule,", rule)))
    )
    return tmp_path / "one.csv"


@pytest.mark.parametrize(("temperature", "extra"), [(7, {"white"}), (8, set()), (9, {"palomino"})])
def test_every_coat_appears_in_its_climate_and_a_herd_stands_together(tmp_path, temperature, extra):
    land = meadow(temperature=temperature)
    sim = wilds(MIDDLE, land=land, species=only(tmp_path, "horse"), share=60, roam_m=0)
    horses = list(births(sim, 2))
    assert {it.appearance.coat for it in horses} == {"black", "bay", "chestnut"} | extra
    followers = [it for it in horses if it.creature.leader]
    assert len(followers) > 10
    assert all(abs(it.transform.x - it.habits.urges.home_x) <= 8.2 for it in followers[-3:])


def test_the_night_polar_bear_is_a_polar_bear():
    sim = wilds(MIDDLE, land=meadow(ground="snow", temperature=0, shore=50), hour=0)
    sim.run(seconds=4)
    assert set(live(sim, "night").appearance.species) == {"polar_bear"}


def test_mods_join_the_draw_under_the_same_caps_and_one_that_raises_scores_nothing(
    tmp_path, caplog
):
    (tmp_path / "bodies.csv").write_text("species;health;color\nRabbit;7,5;white\n")
    (tmp_path / "mod.csv").write_text(f"{HEADER},season\nhare,rabbit,surface,9,summer|spring\n")
    rules = [
        SpawnRule(
            "east", "zebra", lambda _, site: 9 * (site.x > 128), group=lambda *_: ["zebra"] * 2
        ),
        SpawnRule("broken", "lion", lambda world, site: 1 / 0),
        SpawnRule("negative", "lion", lambda world, site: -1),
    ]
    sim = wilds(MIDDLE, mods=[tmp_path / "mod.csv"], animals=tmp_path / "bodies.csv", rules=rules)
    born = [(it.appearance.species, it.transform.x, it.health.full) for it in births(sim, 4)]
    assert len(born) == 26
    assert {health for species, _, health in born if species == "rabbit"} == {7.5}
    assert min(x for species, x, _ in born if species == "zebra") > 128
    assert "lion" not in {species for species, _, _ in born}
    assert caplog.text.count("'broken' failed") == caplog.text.count("'negative' failed") == 1
    Sky.of(sim.world).set_time(12, season="autumn")
    assert "hare" not in Wildlife.of(sim.world).suitability(*MIDDLE)


@pytest.mark.parametrize(
    ("columns", "rows", "expected"),
    [
        (",wieght", "", "line 1: .*no column 'wieght'"),
        ("", "a,duck,sky,1", "line 2: location cannot be 'sky'"),
        ("", "a,duck,surface,-1", "line 2: weight cannot"),
        ("", "a,duck,surface,inf", "line 2: weight cannot"),
        ("", "a,duck,surface,1\nraven,duck,surface,1", "line 3: the rule id 'raven' is taken"),
        ("", "a,duck,surface,1\na,raven,surface,1", "line 3: .* differ in species"),
        ("", "a,dukc,surface,1", "line 2: .*Did you mean 'duck'"),
        ("", "a,orca,surface,1", "line 2: orca moves by 'swim'"),
        (",humidity_min,humidity_max", "a,duck,surface,1,9,8", "line 2: .* range is empty"),
        (",shore_above,shore_below", "a,duck,surface,1,5,5", "line 2: .* range is empty"),
        (",ground", "a,duck,surface,1,gras", "line 2: .*Did you mean 'grass'"),
        (",coats", "a,duck,surface,1,white:2", r"line 2: coats\[0\] cannot"),
    ],
)
def test_a_bad_mod_is_refused_with_its_file_and_row(tmp_path, columns, rows, expected):
    (tmp_path / "mod.csv").write_text(f"{HEADER}{columns}\n{rows}\n")
    with pytest.raises(ow.DataError, match=f"mod.csv, {expected}"):
        Wildlife(mods=tmp_path / "mod.csv")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"despawn_m": 59}, "at least 12 m above activation_m"),
        ({"shar": 3}, "Did you mean 'share'"),
        ({"share": -1}, "share cannot be -1"),
        ({"mode": "crule"}, "Did you mean 'cruel'"),
        ({"barren_grounds": ["pavment"]}, "Did you mean 'pavement'"),
        ({"entity": ow.Entity}, "a subclass of Animal"),
        ({"rules": [SpawnRule("duck", "duck", min)]}, "is taken"),
        ({"rules": [SpawnRule("a", "duck", 1)]}, "are functions"),
    ],
)
def test_a_bad_setting_is_refused(given, expected):
    with pytest.raises(ow.DeclarationError, match=expected):
        Wildlife(**given)


def test_settings_come_from_a_file_and_keywords_win(tmp_path):
    (tmp_path / "wild.toml").write_text("share = 5\nceiling = 2\n")
    sim = wilds(MIDDLE, settings=tmp_path / "wild.toml", ceiling=100)
    sim.run(seconds=4)
    assert len(live(sim)) == 5
