import enum

import pytest

import overworld as ow


class Side(enum.Enum):
    NORTH = 1
    SOUTH = 2


class Card(ow.Node):
    name = ow.Text()
    side = ow.Enum(Side)
    health = ow.Int(0, 100)
    friend = ow.Ref()


class Secret(ow.Node, audience=ow.Audience.SERVER):
    code = ow.Int(0, 9)


def game_with(**hints):
    class Knight(ow.Entity, look=ow.Look(**hints)):
        transform = ow.Transform()
        card = Card()
        secret = Secret()

    return ow.Game("looks", entities=[Knight])


def test_hints_are_described_as_plain_values():
    game = game_with(
        shape="square",
        color="Tomato",
        size_m=("card.health", 2),
        bar="card.health",
        color_by="card.side",
        colors={Side.NORTH: "#F80"},
    )
    assert game._blueprint().schema.looks["Knight"] == {
        "shape": "square",
        "color": "Tomato",
        "size_m": ["card.health", 2.0],
        "bar": "card.health",
        "color_by": "card.side",
        "colors": [["NORTH", "#F80"]],
    }


@pytest.mark.parametrize(
    ("hints", "cause"),
    [
        ({"shape": "cirle"}, "Did you mean 'circle'"),
        ({"shape": 3}, "no shape '3'"),
        ({"color": "tomatoe"}, "Did you mean 'tomato'"),
        ({"color": "#12345"}, "a CSS name or like"),
        ({"color": (255, 0, 0)}, "a CSS name or like"),
        *(({"size_m": size}, "above 0") for size in (0, -1, True, float("nan"), (1, 2, 3), (1, 0))),
        ({"size_m": "card.name"}, "is Text; size_m takes: Int, Float"),
        ({"label": Card.name}, "a field's path"),
        ({"label": "card.nmae"}, "Knight has no field 'card.nmae'. Did you mean 'card.name'"),
        ({"label": "secret.code"}, "never sent"),
        ({"bar": "card.side"}, "is Enum; bar takes"),
        ({"opacity": "card.name"}, "is Text; opacity takes: Int, Float"),
        ({"color_from": "card.health"}, "is Int; color_from takes: Text"),
        ({"colors": {1: "red"}}, "needs color_by"),
        ({"color_by": "card.side", "colors": ["red"]}, "maps at most"),
        ({"color_by": "card.side", "colors": {"EAST": "red"}}, "one of NORTH, SOUTH"),
        ({"color_by": "card.side", "colors": {"NORTH": "rde"}}, "no colour 'rde'"),
        ({"color_by": "card.friend", "colors": {1: "red"}}, "not known in advance"),
    ],
)
def test_a_wrong_hint_is_refused_before_the_port_opens(hints, cause):
    with pytest.raises(ow.DeclarationError, match=cause):
        ow.serve(game_with(**hints), port=0)
