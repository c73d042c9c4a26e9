"""The village, and a short slice of each run in `scripts/bench emergence`."""

import json
import re

import pytest
from commandline import overworld

import overworld as ow
from benchmarks.village_outcomes import EVENTS, Study
from overworld.games import village
from overworld.games.village.visitors import AskFavour, DriveOff, GiveFood, Help, TakeBread
from overworld.kits.minds import Minds


@pytest.fixture(scope="module")
def study():
    return Study(seed=0, tick_s=900, residents=18, short_hr=60, long_hr=60)


def holds(*findings):
    assert [finding for finding in findings if not finding.holds] == []


def test_the_bartender_turns_the_lights_up_in_a_rainy_spell(study):
    holds(study.lights())


def test_a_beggar_returns_to_a_giver_and_gives_up_on_a_miser(study):
    holds(*study.beggar(residents=3))


def test_patrols_shift_to_where_crime_rose(study):
    holds(study.patrols(hours=38))


def test_districts_differ_more_with_imitation(study):
    holds(study.customs())


def test_behaviour_is_more_varied_than_on_a_timetable(study):
    holds(study.variety(hours=24))


@pytest.mark.parametrize("event", EVENTS)
def test_an_event_changes_what_people_do_and_the_village_recovers(study, event):
    holds(study.event(event))


def test_nobody_does_anything_senseless(study):
    holds(*study.sense())


def test_a_visitor_gives_helps_asks_steals_and_drives_off():
    sim = ow.Simulation(village.game, tunables={"residents": 3})
    ann, society = sim.join("ann"), Minds.of(sim.world)
    mind, me = society[0], ann.session.avatar

    def does(command, at=None):
        me.transform.x, me.transform.y = at or (mind.entity.transform.x, mind.entity.transform.y)
        reply = ann.command(command)
        sim.step()
        return reply.result()

    sim.step()
    with pytest.raises(ow.CommandError, match="stand within"):
        does(GiveFood(), at=(5, 5))
    assert "well enough" in does(AskFavour())
    assert "+0.3" in does(Help())
    with pytest.raises(ow.CommandError, match="no more help"):
        does(Help())
    bread = mind["bread"]
    assert ["+0.6" in does(GiveFood()), "+0.9" in does(GiveFood())] == [True, True]
    assert (mind["bread"], me.traveller.loaves) == (bread + 2, 4)
    assert "lends you a loaf, and whispers" in does(AskFavour())
    assert "+0.4" in does(DriveOff())
    sim.run(seconds=1)
    assert mind.action == "hide"
    assert does(TakeBread(steal=True), society.place("Hilltop market").at) == "You steal 1 loaves"
    sim.run(seconds=1)
    assert mind.recall(topic="theft", person=ann.session)


def test_simulate_reports_the_metrics_and_plots_them(tmp_path):
    flags = ["--players", "1", "--seconds", "5", "--set", "residents=9", "--set", "sky_speed=3600"]
    done = overworld("simulate", "village", *flags, "--json", "--report", tmp_path / "run.html")
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "run.html").read_text()
    for name in ("behaviour_entropy", "social_density", "cultural_divergence"):
        assert f"<td>{name}</td><td>{json.loads(done.stdout)['metrics'][name]}</td>" in page
        assert len(re.search(f'aria-label="{name}".*?points="(.*?)"', page)[1].split()) == 50
