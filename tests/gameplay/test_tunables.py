import pytest
from smallgames import small_game

import overworld as ow


class Settings(ow.Tunables):
    dogs = ow.Int(0, 100, default=3)
    speed_m_s = ow.Float(0, 10, default=1.5)
    friendly = ow.Bool()
    mode = ow.Enum("easy", "hard")
    motto = ow.Text()
    waves = ow.Data()


def tunables(**values):
    return ow.Simulation(small_game(tunables=Settings), tunables=values).world.tunables


def test_a_tunable_has_its_default_unless_this_world_sets_it():
    assert tunables(dogs=7).dogs == 7
    assert (tunables().dogs, tunables(dogs=7).speed_m_s) == (3, 1.5)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("dogs", "12", 12),
        ("speed_m_s", "2.5", 2.5),
        ("friendly", "Yes", True),
        ("friendly", "false", False),
        ("mode", "HARD", "hard"),
        ("motto", "12", "12"),
        ("waves", "[1, 2]", [1, 2]),
    ],
)
def test_text_is_read_as_the_fields_kind(name, text, value):
    assert getattr(tunables(**{name: text}), name) == value


def test_a_name_can_be_spelt_as_a_flag():
    assert tunables(**{"SPEED-M-S": 4}).speed_m_s == 4


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ({"dgos": 1}, "dogs"),
        ({"dogs": 101}, "dogs must be from 0 to 100"),
        ({"dogs": "many"}, "dogs takes a number"),
        ({"speed_m_s": "nan"}, "speed_m_s"),
        ({"friendly": "maybe"}, "friendly"),
    ],
)
def test_a_bad_setting_names_the_tunable(values, text):
    with pytest.raises(ValueError, match=text):
        tunables(**values)


def test_tunables_cannot_be_changed_by_the_game():
    with pytest.raises(AttributeError):
        tunables().dogs = 5


def test_a_tunable_cannot_be_a_ref():
    with pytest.raises(ow.DeclarationError, match="boss"):
        type("Bad", (ow.Tunables,), {"boss": ow.Ref()})
