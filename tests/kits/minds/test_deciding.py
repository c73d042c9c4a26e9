import collections
import math
import random

import pytest
from hamlet import IDLER, Hamlet, written

import overworld as ow
from gameplay.minds.decision.routes import route
from overworld.kits.minds import Decision, Errand, Percept, Perception, Plan, Step
from overworld.kits.population import Population
from overworld.kits.senses import disturb

EARNER = """
    spread: 0
    belongings: {coins: 0, bread: 0}
    needs: {hunger: {tier: 1, rate: 0/hr, start: 0.6}}
    actions:
      eat:
        duration: 5min
        precondition: bread >= 1
        effect: [bread -= 1, hunger = 0]
        utility: hunger
      buy:
        place: market
        duration: 5min
        precondition: coins >= 2 and loaves >= 1
        effect: [coins -= 2, loaves -= 1, bread += 1]
        utility: -1
      work: {place: workshop, duration: 5min, effect: coins += 1, utility: -1}
      idle: {duration: 1hr, utility: 0.1}
"""
COMMUTER = """
    actions:
      sit: {place: tavern, spot: switch, duration: 2hr, effect: lamps = 1, utility: 1}
      stay: {place: home, duration: 2hr, utility: 0.2}
"""


def test_a_plan_fetches_what_its_goal_needs(tmp_path):
    hamlet = Hamlet(written(tmp_path, earner=EARNER)).minutes(1)
    assert [step.action for step in hamlet.mind.plan] == ["work", "work", "buy", "eat"]
    assert hamlet.minutes(35).done == ["work", "work", "buy", "eat"]
    assert (hamlet.mind["hunger"], hamlet.mind["coins"]) == (0, 0)


def test_steps_that_are_no_longer_needed_are_dropped(tmp_path):
    slow = EARNER.replace("workshop, duration: 5min", "workshop, duration: 3hr")
    hamlet = Hamlet(written(tmp_path, earner=slow)).minutes(15)
    hamlet.mind["bread"] = 1
    assert hamlet.minutes(20).done == ["eat"]


def test_a_goal_with_no_plan_gives_way_to_the_next(tmp_path):
    hamlet = Hamlet(written(tmp_path, earner=EARNER))
    hamlet.society.set_stock("the stall", "loaves", 0)
    assert hamlet.minutes(1).mind.action == "idle"


def test_a_last_look_stops_an_action_that_no_longer_makes_sense(tmp_path):
    hamlet = Hamlet(written(tmp_path, earner=EARNER))
    hamlet.mind["coins"] = 2
    assert hamlet.minutes(1).mind.action == "buy"
    hamlet.society.set_stock("the stall", "loaves", 0)
    for _ in range(10):
        assert hamlet.minutes(1).mind.entity.persona.doing != "buy"
    assert (hamlet.done, hamlet.mind["coins"], hamlet.mind.action) == ([], 2, "idle")


def test_the_last_loaf_is_sold_once(tmp_path):
    hamlet = Hamlet(written(tmp_path, earner=EARNER), 3)
    hamlet.society.set_stock("the stall", "loaves", 1)
    for mind in hamlet.society:
        mind["coins"] = 2
    assert hamlet.minutes(20).done == ["buy", "eat"]


@pytest.mark.parametrize("is_hazard", [False, True])
def test_it_walks_to_the_switch_and_round_a_hazard(tmp_path, is_hazard):
    hamlet = Hamlet(written(tmp_path, commuter=COMMUTER))
    hamlet.sim.tune({"sky_speed": 10})
    hamlet.society.set_stock("the forge", "hazard", is_hazard)
    at, nearest_m = hamlet.mind.entity.transform, math.inf
    for _ in range(45):
        hamlet.sim.step()
        nearest_m = min(nearest_m, math.dist((at.x, at.y), (50, 50)))
    assert (at.x, at.y, hamlet.mind.place) == (82, 53, "the inn")
    assert (nearest_m > 5) == is_hazard


def test_a_fire_drives_it_out_and_keeps_it_away_until_it_is_over(tmp_path):
    hamlet = Hamlet(written(tmp_path, commuter=COMMUTER)).minutes(10)
    disturb(hamlet.world, "fire", (80, 50))
    assert hamlet.minutes(15).mind.place == "the hut"
    assert hamlet.minutes(45).mind.place == "the inn"


def test_no_leg_of_a_route_touches_a_hazard():
    rng, found = random.Random(5), 0
    for _ in range(200):
        hazards = [(rng.uniform(20, 80), rng.uniform(20, 80), rng.uniform(2, 10)) for _ in range(4)]
        here, end = (0, rng.uniform(0, 100)), (100, rng.uniform(0, 100))
        found += (legs := route(here, end, hazards)) is not None
        for there in legs or ():
            for n in range(25):
                at = [a + (b - a) * n / 24 for a, b in zip(here, there, strict=True)]
                assert all(math.dist(at, (x, y)) > radius for x, y, radius in hazards)
            here = there
    assert found > 190


@pytest.mark.parametrize(("hunger", "choice"), [(0.6, "paint"), (0.95, "eat")])
def test_a_lower_tier_comes_first_only_when_it_is_urgent(tmp_path, hunger, choice):
    artist = """
        needs: {hunger: {tier: 1, rate: 0/hr}, art: {tier: 5, rate: 0/hr}}
        actions:
          eat: {duration: 1hr, effect: hunger = 0, utility: 0.3}
          paint: {duration: 1hr, effect: art = 0, utility: 1}
    """
    hamlet = Hamlet(written(tmp_path, artist=artist))
    hamlet.mind["hunger"] = hunger
    assert hamlet.minutes(1).mind.action == choice


def test_choices_follow_the_softmax(tmp_path):
    chooser = """
        spread: 0
        actions: {a: {duration: 1min, utility: 0.5}, b: {duration: 1min, utility: 0.4}}
    """
    decision = Decision(temperature=0.1, tedium=0)
    hamlet = Hamlet(written(tmp_path, chooser=chooser), 16, decision=decision).minutes(90)
    counts = collections.Counter(hamlet.done)
    assert counts["a"] / counts.total() == pytest.approx(1 / (1 + math.exp(-1)), abs=0.06)


TEMPTED = """
    belongings: {lure: 0.4}
    needs: {rest: {tier: 1, rate: 0/hr, start: 0.6}}
    spread: 0
    actions:
      nap: {duration: 100min, effect: rest -= 0.5, utility: 0.5}
      roam: {duration: 1hr, utility: lure, tier: 3}
"""


def test_only_a_much_better_choice_interrupts_and_what_was_done_still_counts(tmp_path):
    hamlet = Hamlet(written(tmp_path, tempted=TEMPTED)).minutes(20)
    hamlet.mind["lure"] = 0.75
    assert hamlet.minutes(20).mind.action == "nap"
    hamlet.mind["lure"] = 0.9
    assert hamlet.minutes(3).mind.action == "roam"
    assert hamlet.mind["rest"] == pytest.approx(0.4, abs=0.02)


def test_a_low_priority_utility_is_kept_until_its_inputs_move_or_five_minutes_pass(tmp_path):
    hamlet = Hamlet(written(tmp_path, tempted=TEMPTED)).minutes(1)

    def after(minutes, lure):
        hamlet.mind["lure"] = lure
        return hamlet.minutes(minutes).society._columns.utilities[1, 0]

    assert [after(2, 0.45), after(2, 0.45), after(2, 0.45)] == [0.4, 0.4, 0.45]
    assert after(2, 0.53) == 0.53


def test_a_far_mind_reconsiders_less_often(tmp_path):
    waits = []
    for at in (22, 50), (120, 120):
        hamlet = Hamlet(written(tmp_path, tempted=TEMPTED), kits=[Population(unseen_ticks=30)])
        hamlet.guest("ann", at)
        hamlet.minutes(3).mind["lure"] = 1
        waits.append(next(n for n in range(30) if hamlet.minutes(1).society._counters["plans"] > 1))
    assert waits[0] <= 2 < 10 <= waits[1]


@pytest.mark.parametrize(("tedium", "count"), [(0.006, 2), (0, 1)])
def test_tedium_ends_any_habit(tmp_path, tedium, count):
    bore = IDLER + "  other: {duration: 1hr, utility: 0}"
    hamlet = Hamlet(written(tmp_path, bore=bore), decision=Decision(temperature=0, tedium=tedium))
    hamlet.sim.tune({"sky_speed": 1200})
    hamlet.sim.run(seconds=30)
    assert len(set(hamlet.done)) == count


@pytest.mark.parametrize(("steps", "choice"), [(0, "gamble"), (64, "rest")])
def test_looking_ahead_turns_down_what_would_leave_it_hungry(tmp_path, steps, choice):
    gambler = """
        spread: 0
        belongings: {coins: 3}
        needs: {hunger: {tier: 1, rate: 0.3/hr, start: 0.2}}
        actions:
          gamble: {duration: 1hr, effect: coins = 0, utility: 0.5, weighty: true}
          rest: {duration: 1hr, utility: 0.4}
          dine:
            duration: 1hr
            precondition: coins >= 1 and hunger > 0.4
            effect: [coins -= 1, hunger = 0]
            utility: 2 * hunger
    """
    decision = Decision(temperature=0, search_steps=steps)
    hamlet = Hamlet(written(tmp_path, gambler=gambler), decision=decision).minutes(1)
    assert hamlet.mind.action == choice
    assert hamlet.society._counters["search_steps"] == steps


def test_a_higher_task_takes_a_resident_over_and_gives_it_back(tmp_path):
    hamlet = Hamlet(written(tmp_path, commuter=COMMUTER)).minutes(2)
    resident = hamlet.mind.entity
    resident.tasks.start(ow.Wait(10), priority=5)
    x = resident.transform.x
    assert hamlet.minutes(9).mind.entity.transform.x == x
    assert hamlet.minutes(10).mind.place == "the inn"


def test_an_errand_that_is_replaced_before_it_begins_does_not_strand_the_mind(tmp_path):
    hamlet = Hamlet(written(tmp_path, commuter=COMMUTER))
    hamlet.mind.entity.tasks.start(ow.Wait(3), priority=5)
    hamlet.minutes(1).mind.entity.tasks.start(ow.Wait(1))
    assert hamlet.minutes(25).mind.place == "the inn"


def test_clients_see_what_it_does_and_nothing_of_what_it_thinks(tmp_path):
    hamlet = Hamlet(written(tmp_path, earner=EARNER))
    ann = hamlet.guest("ann", takes_authority=True)
    hamlet.minutes(6).sim.assert_converged()
    clone = ann.world.get(hamlet.mind.entity.id)
    assert clone.tasks.find(Errand).fields == {"action": "work"}
    assert (clone.persona.doing, clone.is_authority) == ("work", False)
    with pytest.raises(ow.NotAuthority):
        hamlet.kit.of(ann.world)


def test_stages_can_be_replaced(tmp_path):
    class Haunted(Perception):
        def sense(self, society, dt_s):
            return [*super().sense(society, dt_s), Percept(0, "ghost", "a ghost", -0.5)]

    class Drudge(Decision):
        def decide(self, society, concerns):
            return [Plan(it.mind, (Step("idle"),)) for it in concerns if not society[it.mind].plan]

    hamlet = Hamlet(written(tmp_path, earner=EARNER), perception=Haunted(), decision=Drudge())
    assert hamlet.minutes(65).done == ["idle"]
    assert hamlet.mind.recall(topic="ghost")[0].times == 65
