"""What residents say with no model."""

import re

import numpy as np
import pytest
from kits.talk.hamlet import Visit, hamlet

import overworld as ow
from gameplay.talk import vocabulary
from gameplay.talk.phrases import Phrasebook, Situation
from overworld.kits.sky import Sky
from overworld.kits.talk import Talk, TalkLeave

SECRET = "water the ale"  # the first resident is the bartender


def test_a_resident_answers_what_was_asked():
    visit = Visit()
    mind, other = visit.mind, visit.society[1]
    visit.greet()
    assert mind.name in visit.say("Hello! WHO are you?")
    assert other.name in visit.say(f"have you seen {other.name.split()[0].lower()}")
    assert "the woods" in visit.say("Where can I find berries?")
    assert mind.home in visit.say("Where do you live?")
    assert "09:00" in visit.say(f"What time is it, {mind.name}?")
    assert re.search("where that is|nowhere I know", visit.say("Where is the castle?"))
    tavern = visit.society.place("the tavern").at
    for way, (x, y) in {"north": (0, -45), "south-west": (32, 32), "east": (-45, 0)}.items():
        mind.entity.transform.x, mind.entity.transform.y = tavern[0] + x, tavern[1] + y
        visit.stand_by(mind)
        answer = visit.say("Which way to the tavern?")
        assert re.search(rf" {way}[ ,.]", answer), answer
        assert "60 paces" in answer


def test_news_is_told_once_and_the_secrets_of_others_never():
    visit = Visit()
    visit.mind.remember("fire", "the mill burned down", feeling=-0.6)
    visit.mind.remember("theft", "someone stole a goat", feeling=-0.3)
    visit.mind.remember("secret", "Ada told me: I cannot swim", feeling=0.9)
    visit.greet()
    first, second, third = (visit.say("Any news?") for _ in range(3))
    assert "mill burned down" in first
    assert "stole a goat" in second
    assert not re.search("mill|goat|swim", third)


def test_a_secret_is_only_for_a_close_friend():
    visit = Visit()
    visit.greet()
    assert SECRET not in visit.say("Tell me a secret. $secret")
    visit.befriend()
    assert SECRET in visit.say("Tell me a secret.")


def test_a_players_name_is_never_read_as_a_phrase():
    visit = Visit(name="$secret (a|b)")
    visit.befriend()
    visit.greet()
    visit.mind.undergo("drive_off", by=visit.session)
    lines = [visit.say("What do you think of me?") for _ in range(4)]
    assert any("$secret (a|b)" in line for line in lines)
    assert not any(SECRET in line for line in lines)


def test_lines_follow_relationship_mood_customs_and_weather():
    visit = Visit()
    mind = visit.mind
    visit.greet()
    mind["mood"] = -1
    assert re.match("I've had better days|Poorly", visit.say("How are you?"))
    mind["aid"], mind["formality"], mind["pace"] = 0.5, 1, 0.5
    assert "good manners" in visit.say("What is it like round here?")
    mind["formality"] = 0
    assert "ceremony" in visit.say("What is it like round here?")
    Sky.of(visit.world).set_weather("rain")
    assert re.search("Wet|rain", visit.say("Nice weather."))
    visit.send(TalkLeave())
    mind.undergo("drive_off", by=visit.session)
    visit.greet()
    assert re.match("I've no news for|Get your news", visit.say("Any news?"))


def test_suggestions_are_understood_and_the_seed_decides_the_words():
    def chat(seed):
        visit = Visit(seed=seed)
        lines, asked = [visit.greet()], []
        for _ in range(9):
            asked.append(visit.lines[-1].suggestions[0])
            lines.append(visit.say(asked[-1]))
        assert len(set(asked)) == 9
        visit.say(visit.lines[-1].suggestions[-1])
        assert visit.endings == ["farewell"]
        return lines

    first, second = chat(1), chat(2)
    assert first == chat(1)
    assert len({*first, *second}) >= 15
    assert not re.search("follow\\.|lost me|Talk sense|know about that", " ".join(first + second))


def test_every_shipped_rule_gives_whole_sentences_in_any_situation():
    book, rng = Phrasebook(Talk.PHRASES), np.random.default_rng(0)
    sometimes = {"last_meeting", "deed", "secret", "best_friend", "news", "fact", "doing", "place"}
    for _ in range(60):
        tags = {tag for tag in sorted(vocabulary.TAGS) if rng.random() < 0.25}
        slots = [it for it in sorted(vocabulary.SLOTS) if it not in sometimes or rng.random() < 0.5]
        situation = Situation(
            tags, dict.fromkeys(slots, "x") | {"secret": "x." * ("secret" in slots)}
        )
        for rule in (*book.topics, "opening", "tired", "idle", "frightened"):
            line = book.compose(rule, situation, rng, set())
            assert re.fullmatch(r"[^$(|)]+[.!?]", line), (rule, line)
            assert not re.search(r" [,.]|\.\.", line), (rule, line)


def edited(tmp_path, old, new):
    text = Talk.PHRASES.read_text(encoding="utf-8")
    assert old in text
    (tmp_path / "phrases.yaml").write_text(text.replace(old, new, 1), encoding="utf-8")
    return tmp_path / "phrases.yaml", text[: text.index(old)].count("\n") + 1


def test_a_game_can_have_topics_and_phrases_of_its_own(tmp_path):
    new = "  dragons: {words: [wyrm]}\nlines:\n  dragons: {any: [$first fears no wyrm.]}\n"
    visit = Visit(game=hamlet(phrases=edited(tmp_path, "\nlines:\n", new)[0]))
    visit.greet()
    assert visit.say("A WYRM!") == f"{visit.mind.name.split()[0]} fears no wyrm."


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Still $first", "Still $frist", "Did you mean 'first'"),
        ("    formal morning:", "    formol morning:", "Did you mean 'formal'"),
        ("So it goes.", "$aside", "leads back to itself"),
        ("Charming.", "$aside " * 40, "more than 64"),
        ("  unknown: {}", "  extra: {}\n  unknown: {}", "lines.extra needs phrases"),
    ],
)
def test_a_fault_in_the_phrases_is_reported_with_its_line(tmp_path, old, new, cause):
    path, line = edited(tmp_path, old, new)
    with pytest.raises(ow.DataError, match=cause) as raised:
        Talk(phrases=path)
    assert raised.value.line == line
