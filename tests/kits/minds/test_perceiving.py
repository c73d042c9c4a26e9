import math

import pytest
from hamlet import IDLER, Hamlet, written

from overworld.kits.minds import Minds
from overworld.kits.senses import disturb
from overworld.kits.sky import Sky
from overworld.kits.terrain import Terrain, sketch


def test_a_sense_comes_on_only_once_its_condition_has_lasted(tmp_path):
    senses = "senses: {gloom: {when: lux < 30, lasts: 10min}}"
    hamlet = Hamlet(written(tmp_path, idler=IDLER + senses))
    Sky.of(hamlet.world).set_time(0)
    assert not hamlet.minutes(8).mind["gloom"]
    hamlet.society.set_stock("the hut", "lamps", 1)
    assert hamlet.minutes(1).mind["lux"] == pytest.approx(200, abs=1)
    hamlet.society.set_stock("the hut", "lamps", 0)
    assert not hamlet.minutes(9).mind["gloom"]
    assert hamlet.minutes(3).mind["gloom"]
    assert hamlet.mind.working_memory[-1].topic == "gloom"


def test_needs_rise_with_traits_and_surroundings():
    hamlet = Hamlet(Minds.CHARACTERS / "villager.yaml", 2)
    calm, keen = hamlet.society
    for mind, level in (calm, 0.0), (keen, 1.0):
        for name in ("extraversion", "neuroticism"):
            mind[name] = level
        mind["metabolism"], mind["hunger"], mind["company"] = 0.7 + 0.6 * level, 0, 0
    disturb(hamlet.world, "theft", (22, 50), heard_m=30)
    hamlet.minutes(5)
    for need in ("hunger", "company", "safety"):
        assert keen[need] > 1.5 * calm[need] > 0


@pytest.mark.parametrize(("walls", "culprit"), [([], "ann"), ([(24, 40, 26, 60)], "someone")])
def test_a_witness_knows_who_did_it_only_with_a_clear_line(tmp_path, walls, culprit):
    hamlet = Hamlet(written(tmp_path, idler=IDLER), kits=[Terrain(sketch(128, walls=walls))])
    ann = hamlet.guest("ann", (30, 50)).session
    disturb(hamlet.world, "theft", ann.avatar, heard_m=20, seen_m=20, by=ann.avatar)
    (memory,) = hamlet.minutes(1).mind.recall(topic="theft")
    assert memory.text == f"{culprit} stole at the hut"
    assert (hamlet.mind.relationship(ann).trust < 0) == (culprit == "ann")
    assert hamlet.mind["noise"] == pytest.approx(0.5, abs=0.2)


def test_what_is_out_of_earshot_goes_unnoticed(tmp_path):
    hamlet = Hamlet(written(tmp_path, idler=IDLER))
    disturb(hamlet.world, "murder", (100, 50), heard_m=20, seen_m=20)
    assert (hamlet.minutes(2).mind.working_memory, hamlet.mind["noise"]) == ([], 0)


def test_a_din_far_away_does_not_hold_up_what_is_near(tmp_path):
    hamlet = Hamlet(written(tmp_path, idler=IDLER))
    for _ in range(50):
        disturb(hamlet.world, "gunshot", (120, 120), heard_m=20)
    for _ in range(2):
        disturb(hamlet.world, "theft", (22, 50), heard_m=20)
    assert [(it.topic, it.times) for it in hamlet.minutes(1).mind.recall()] == [("theft", 1)]


def test_the_weather_reaches_only_those_outdoors():
    hamlet = Hamlet(Minds.CHARACTERS / "villager.yaml")
    Sky.of(hamlet.world).set_weather("blizzard", hours=math.inf)
    assert hamlet.minutes(1).mind["warmth"] == 0
    hamlet.minutes(1)
    assert (hamlet.mind.place, hamlet.mind["snow"]) == ("", 1)
    assert hamlet.mind["warmth"] > 0
