import pytest
from hamlet import HOME, IDLER, Hamlet, written

import overworld as ow
from gameplay.datafiles import DataError
from overworld.kits.minds import Minds, Persona, Place

GOOD = """\
traits: {openness: 0.2}
needs:
  thirst:
    tier: physiological
    rate: 0.3/hr
actions:
  drink:
    place: tavern
    duration: 10min
    precondition: glass_dirty < 3
    effect: thirst -= 0.5
    utility: 0.7 * thirst
"""


@pytest.mark.parametrize(
    ("good", "bad", "line", "cause"),
    [
        ("0.7 * thirst", "0.7 * thurst", 12, "no name 'thurst'. Did you mean 'thirst'"),
        ("0.3/hr", "0.3/fortnight", 5, "'fortnight' is not a unit"),
        ("0.3/hr", "0.3", 5, "a number and a unit"),
        ("10min", "13hr", 9, "duration"),
        ("thirst -= 0.5", "thirst += 0.5", 3, "nothing can satisfy it"),
        ("thirst -= 0.5", "hour = 3", 11, "no effect can change hour"),
        ("place: tavern", "place: tavren", 8, "Did you mean 'tavern'"),
        ("place: tavern", "place: market", 10, "no name 'glass_dirty'"),
        ("place: tavern", "person: mayor", 8, "no character 'mayor'"),
        ("physiological", "basic", 4, "a tier is 1 to 5"),
        ("openness: 0.2", "openness: 2", 1, "openness"),
        ("glass_dirty < 3", "__import__('os')", 10, "no function '__import__'"),
        ("traits: {openness: 0.2}", "extends: vilager", 1, "Did you mean 'villager'"),
        ("traits: {openness: 0.2}", "belongings: {lux: 1}", 1, "means something else"),
        ("traits: {openness: 0.2}", "timetable: {9: drnk}", 1, "Did you mean 'drink'"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_line(tmp_path, good, bad, line, cause):
    with pytest.raises(DataError, match=f"monk.yaml, line {line}: .*{cause}"):
        Minds(characters=written(tmp_path, monk=GOOD.replace(good, bad)))


def test_characters_cannot_extend_each_other(tmp_path):
    with pytest.raises(DataError, match="extends itself"):
        Minds(characters=written(tmp_path, a="extends: b", b="extends: a"))


def test_a_character_inherits_replaces_and_drops(tmp_path):
    child = """
        extends: monk
        share: 3
        spread: 0
        traits: {neuroticism: 0.9}
        needs: {thirst: {tier: 1, rate: 6/day, decay: 1/hr, start: 0}}
        without: [drink]
        actions: {pray: {duration: 1hr, utility: 0}}
    """
    hamlet = Hamlet(written(tmp_path, monk=GOOD, novice=child), 8).minutes(240)
    novices = [mind for mind in hamlet.society if mind.character == "novice"]
    assert len(novices) == 6
    assert (novices[0]["openness"], novices[0]["neuroticism"]) == (0.2, 0.9)
    assert {mind.action for mind in novices} == {"pray"}
    assert novices[0]["thirst"] == pytest.approx(0.25, abs=0.01)  # the rate over the decay


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        (Place("x", "castle", (1, 1)), "no kind of place 'castle'"),
        (Place("x", "market", (500, 1)), "outside"),
        (Place("x", "market", (1, 1), stocks={"loafs": 1}), "Did you mean 'loaves'"),
        (HOME, "the same name"),
    ],
)
def test_a_bad_place_is_refused(tmp_path, place, cause):
    with pytest.raises(ow.DeclarationError, match=cause):
        Hamlet(written(tmp_path, idler=IDLER), places=[HOME, place])


def test_a_resident_is_never_of_a_type_that_is_lent():
    class Roamer(ow.Entity, migration=ow.Migration.NEAREST):
        transform = ow.Transform()
        persona = Persona()
        tasks = ow.Tasks()

    with pytest.raises(ow.DeclarationError, match="never lent"):
        Minds(entity=Roamer)


def test_a_copy_of_a_shipped_character_works_without_those_whom_it_names(tmp_path):
    text = (Minds.CHARACTERS / "villager.yaml").read_text()
    assert "person: sheriff" in text
    assert Hamlet(written(tmp_path, peasant=text)).minutes(1).mind.action
