"""Who may talk with whom, and what a conversation does to a resident."""

import math

import pytest
from kits.talk.hamlet import Visit, hamlet

import overworld as ow
from overworld.kits.minds import Percept
from overworld.kits.talk import Converse, Talk, TalkLeave, TalkSay, TalkTo


def refusal(action, *arguments):
    with pytest.raises(ow.CommandError) as raised:
        action(*arguments)
    return raised.value.code


def place_of(mind):
    return mind.entity.transform.x, mind.entity.transform.y


def test_a_resident_stops_faces_the_player_and_then_goes_on_with_its_life():
    visit = Visit(game=hamlet(walk_m_s=0.3))
    visit.wait(2)
    mind = next(it for it in visit.society if it.entity.persona.doing == "walking")
    visit.greet(mind)
    stood = place_of(mind)
    visit.session.avatar.transform.x, visit.session.avatar.transform.y = stood[0] - 2, stood[1]
    visit.wait(4)
    assert place_of(mind) == stood
    assert math.cos(mind.entity.transform.heading) == pytest.approx(-1)
    assert (Talk.partner(visit.world, visit.session), mind.entity.persona.doing) == (
        mind,
        "talking",
    )
    visit.say("Goodbye!")
    visit.wait(4)
    assert visit.endings == ["farewell"]
    assert Talk.partner(visit.world, visit.session) is None
    assert place_of(mind) != stood


def test_only_its_player_hears_a_conversation_or_is_told_of_it():
    ann = Visit()
    bob = Visit(ann.sim, "bob")
    ann.greet()
    ann.say("Where is the tavern?")
    assert refusal(bob.greet) == "occupied"
    assert refusal(bob.say, "Hello") == "no_conversation"
    ann.send(TalkLeave())
    bob.wait()
    assert (bob.lines, bob.endings) == ([], [])
    heard = [bob.greet(), *(bob.say("Any news?") for _ in range(3))]
    assert not any("ann " in line or "talked" in line for line in heard)


def test_a_conversation_becomes_the_last_meeting_and_outlasts_a_save(tmp_path):
    visit = Visit(save=tmp_path / "hamlet.db")
    visit.greet()
    visit.say("Any news, xyzzy?")
    visit.say("Where is the tavern?")
    visit.sim.stop()

    visit = Visit(save=tmp_path / "hamlet.db")
    met = visit.mind.last_meeting(visit.session)
    assert met.text == "I talked with ann about the news and the tavern"
    assert visit.mind.entity.tasks.find(Converse) is None
    assert "I talked with you about the news and the tavern" in visit.greet()


def test_the_last_meeting_is_the_latest_and_not_the_most_moving():
    visit = Visit()
    for number in range(6):
        percept = Percept(
            0, "meeting", "old", 1, visit.society.number_of(visit.session), f"{number}"
        )
        visit.society.perceive(percept)
    visit.wait()
    visit.greet()
    visit.say("Bye")
    assert visit.mind.last_meeting(visit.session).text == "I passed the time of day with ann"


def test_a_crowd_gets_only_so_many_answers_in_a_tick():
    first = Visit()
    crowd = [first, *(Visit(first.sim, name) for name in "bcde")]
    for visit, mind in zip(crowd, first.society, strict=False):
        visit.stand_by(mind, away_m=0)
    replies = [visit.player.command(TalkTo()) for visit in crowd]
    first.wait()
    assert refusal(replies[-1].result) == "too_fast"
    assert crowd[-1].send(TalkTo())


def test_a_resident_that_is_held_with_no_conversation_goes_free():
    visit = Visit()
    held = visit.mind.entity.tasks.start(Converse())  # as a save in mid-conversation leaves it
    visit.wait()
    assert held.status == "done"


def test_one_who_is_far_frightened_busy_or_asleep_does_not_stop():
    visit = Visit()
    visit.stand_by(visit.mind, away_m=5.5)
    assert refusal(visit.send, TalkTo(resident=visit.mind.entity)) == "out_of_reach"
    assert refusal(visit.send, TalkTo(resident=visit.session.avatar)) == "out_of_reach"
    visit.mind["threat"] = 1
    assert refusal(visit.greet) == "frightened"
    visit.society[1].entity.tasks.start(ow.Wait(60), priority=5)
    assert refusal(visit.greet, visit.society[1]) == "occupied"

    visit = Visit()
    for mind in visit.society:
        mind["rest"] = 1
    visit.wait(2)
    sleeper = next(it for it in visit.society if it.is_asleep)
    assert refusal(visit.greet, sleeper) == "asleep"
    assert sleeper.is_asleep


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        ("too_far", lambda visit: visit.stand_by(visit.mind, away_m=8)),
        ("frightened", lambda visit: visit.mind.__setitem__("threat", 1)),
        ("called_away", lambda visit: visit.mind.entity.tasks.start(ow.Wait(9), priority=5)),
        ("called_away", lambda visit: visit.world.despawn(visit.mind.entity)),
        ("left", lambda visit: visit.world.despawn(visit.session.avatar)),
        ("idle", lambda visit: visit.wait(3)),
    ],
)
def test_a_conversation_ends_once_and_says_why(reason, cause):
    visit = Visit(game=hamlet(idle_s=3, longest_s=8, conversations=1))
    visit.greet()
    cause(visit)
    visit.wait()
    assert visit.endings == [reason]
    assert refusal(visit.say, "Hello?") == "no_conversation"


def test_nobody_holds_a_resident_for_ever_or_past_the_worlds_limit():
    ann = Visit(game=hamlet(idle_s=3, longest_s=8, conversations=1))
    bob = Visit(ann.sim, "bob")
    ann.greet()
    assert refusal(bob.greet, bob.society[1]) == "full"
    for _ in range(6):
        ann.say("And then?")
    ann.send(TalkLeave())
    assert refusal(ann.greet) == "tired"
    ann.wait(1)
    ann.greet()
    ann.say("And then?")
    ann.wait(2)
    assert ann.endings == ["left", "tired"]
    assert bob.greet(bob.society[1])


def test_lines_are_limited_in_rate_and_length():
    visit = Visit()
    visit.greet()
    assert refusal(visit.say, " \t\u202e") == "empty"
    with pytest.raises(ValueError, match="200"):
        TalkSay(text="a" * 201)
    replies = [visit.player.command(TalkSay(text="Hello")) for _ in range(5)]
    visit.wait()
    assert [refusal(it.result) for it in replies[3:]] == ["too_fast"] * 2
    assert len(visit.lines) == 1 + 3
    assert visit.say("a" * 200)


@pytest.mark.parametrize("bad", [{"reach_m": 0}, {"conversations": 1.5}, {"idle_s": math.nan}])
def test_a_bad_setting_is_refused_by_name(bad):
    with pytest.raises(ow.DeclarationError, match=next(iter(bad))):
        Talk(**bad)
