"""The schema's hash, and what a client is told when its game differs from the server's."""

import pytest
from twins import zoo
from twins.raw_client import RawClient

import overworld as ow
from replication.netobjects.schema import Schema, first_difference


def game(order=list, audience=ow.Audience.CONTROLLER, **changed):
    fields = {"coins": ow.Int(0, 9), "note": ow.Data(default=1), "open": ow.Bool()} | changed
    wallet = type("Wallet", (ow.Node,), dict(order([f for f in fields.items() if f[1]])))
    nodes = [("transform", ow.Transform()), ("wallet", wallet(audience=audience))]
    player = type("Player", (ow.Entity,), dict(order(nodes)))
    return ow.Game("coins", entities=order([player, zoo.Rock]))


def welcome(game):
    return RawClient(ow.Simulation(game)).welcome


def test_the_hash_does_not_depend_on_the_order_of_declaration():
    assert welcome(game(reversed))["schema_hash"] == welcome(game())["schema_hash"]


def test_the_hash_does_not_depend_on_the_fields_of_a_server_node():
    games = [game(audience=ow.Audience.SERVER, coins=field) for field in (None, ow.Text())]
    assert welcome(games[0])["schema_hash"] == welcome(games[1])["schema_hash"]


@pytest.mark.parametrize(
    ("changed", "difference"),
    [
        ({"coins": ow.Int(0, 99)}, "Player.wallet.coins.high is 99 here and 9 on the server"),
        ({"coins": None}, "Player.wallet.coins is declared only on the server"),
        ({"gems": ow.Bool()}, "Player.wallet.gems is declared only here"),
        ({"open": ow.Ref()}, "Player.wallet.open.kind is 'ref' here and 'bool' on the server"),
        (
            {"note": ow.Data(default=1.0)},
            "Player.wallet.note.default is 1.0 here and 1 on the server",
        ),
    ],
)
def test_a_difference_changes_the_hash_and_is_named(changed, difference):
    ours, theirs = welcome(game(**changed)), welcome(game())
    assert ours["schema_hash"] != theirs["schema_hash"]
    assert first_difference(ours["schema"], theirs["schema"]) == difference


def test_a_client_with_another_game_is_told_the_field():
    sim = ow.Simulation(game())
    sim._game = game(coins=ow.Int(0, 99))  # the game that the next client loads
    with pytest.raises(ow.Disconnected, match=r"Player\.wallet\.coins"):
        sim.join()


def test_a_schema_rebuilt_from_its_description_has_the_same_hash():
    class Pose(ow.Transform):
        lean = ow.Angle(default=1)
        stats = zoo.Stats(health=5, rate_hz=3)

    class Dancer(ow.Entity):
        transform = Pose(step_m=0.3, x=4, z=-1, heading=2)

    told = welcome(ow.Game("all", entities=[Dancer, *zoo.TYPES], state=zoo.Gear, input=zoo.Pad))
    assert Schema.from_description(told["schema"]).hash == told["schema_hash"]
