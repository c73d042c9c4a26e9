import math

import numpy as np
import pytest
from gymnasium import spaces
from twins import zoo

import overworld as ow


class Face(ow.Node, audience=ow.Audience.CONTROLLER):
    rank = ow.Int(1, 13)


class Card(ow.Entity):
    face = Face()


class Table(ow.Node):
    top = ow.Int(0, 13)


class Play(ow.Command):
    card = ow.Ref()
    loudly = ow.Bool()


class Say(ow.Command):
    text = ow.Text(default="hello")


cards = ow.Game("cards", entities=[Card], state=Table)


@cards.on_join
def deal(world, session):
    session.avatar = None
    world.spawn_many(Card, 2, controller=session, face={"rank": [session.id, session.id + 5]})


@cards.on_command(Play)
def play(world, session, command):
    if command.card is None or command.card.controller is not session:
        raise ow.CommandError("that is not your card", code="not_yours")
    world.state.top = command.card.face.rank
    world.despawn(command.card)
    return command.loudly


@cards.on_command(Say)
def say(world, session, command):
    return command.text


def started(game=None, **options):
    env = ow.parallel_env(game or zoo.make_game(), agents=2, **options)
    env.reset(seed=0)
    return env


def input_after(env, action):
    env.step({"agent_0": action})
    given = env.session("agent_0").input
    return given.aim, given.fire, given.gear, given.stance, given.x


def test_each_kind_of_field_has_its_space():
    assert started().action_space("agent_0") == spaces.Dict(
        aim=spaces.Box(-math.pi, math.pi, (), np.float64),
        fire=spaces.Discrete(2),
        gear=spaces.Discrete(7, start=-1),
        stance=spaces.Discrete(2),
        x=spaces.Box(-1, 1, (), np.float64),
    )


def test_a_box_is_rounded_and_clamped():
    env = started(actions="box")
    assert env.action_columns == ["aim", "fire", "gear", "stance", "x"]
    assert input_after(env, [1.5 * math.pi, 0.6, 99, 7, 0.126]) == (
        *(pytest.approx(-math.pi / 2), True, 5, "crouch", 0.13),
    )


def test_what_an_action_leaves_out_is_the_default():
    env = started()
    assert input_after(env, {"x": 1, "gear": 3}) == (0, False, 3, "stand", 1)
    assert input_after(env, {"fire": True}) == (0, True, 1, "stand", 0)
    env.step({})
    assert not env.session("agent_0").input.fire


def test_the_discrete_form_reaches_every_combination_once():
    env = started(actions="discrete", levels={"aim": 4, "gear": 2})
    size = env.action_space("agent_0").n
    inputs = {input_after(env, action) for action in range(size)}
    assert len(inputs) == size == 4 * 2 * 2 * 2 * 3
    assert {given[2] for given in inputs} == {-1, 5}
    assert {given[4] for given in inputs} == {-1, 0, 1}


def test_the_multi_discrete_form_picks_a_level_of_each_field():
    env = started(actions="multi_discrete", levels={"x": 5})
    assert env.action_space("agent_0").nvec.tolist() == [8, 2, 7, 2, 5]
    assert input_after(env, [4, 1, 0, 1, 3]) == (0, True, -1, "crouch", 0.5)


@pytest.mark.parametrize(
    ("form", "good", "bad", "message"),
    [
        ("dict", {}, {"x": math.nan}, "x cannot be nan"),
        ("dict", {}, {"x": "1"}, "x takes a number"),
        ("dict", {}, {"x": [1, 2]}, "x takes a number"),
        ("dict", {}, {"fier": 1}, "Did you mean 'fire'"),
        ("dict", {}, {"stance": "lie"}, "one of stand, crouch"),
        ("dict", {}, [1, 2], "must be a dict"),
        ("box", [0] * 5, [1, 2], "must be 5 numbers"),
        ("box", [0] * 5, [math.inf] * 5, "aim cannot be inf"),
        ("discrete", 0, 672, "from 0 up to 671"),
        ("discrete", 0, 0.5, "whole numbers"),
        ("discrete", 0, None, "one number"),
    ],
)
def test_a_bad_action_names_its_agent_and_plays_nothing(form, good, bad, message):
    env = started(actions=form)
    with pytest.raises((TypeError, ValueError), match=f"agent_1.*{message}"):
        env.step({"agent_0": good, "agent_1": bad})
    env.step({"agent_0": good})
    assert env.world.tick == 2


def test_a_game_with_no_input_is_played_by_commands_that_name_rows():
    env = ow.parallel_env(cards, agents=2, nearest=4)
    seen = env.reset(seed=0)[0]["agent_1"]
    assert env.columns["Card"] == ["face:shown", "face.rank", ":mine"]
    assert seen["Card"].tolist() == [[1, 2, 1], [1, 7, 1], [0, 0, 0], [0, 0, 0]]
    observations, *_, infos = env.step(
        {
            "agent_0": {":command": "Play", "Play.card": 3},
            "agent_1": {":command": 1, "Play.card": 2, "Play.loudly": 1},
        }
    )
    assert observations["agent_0"]["state"].tolist() == [7]
    assert infos["agent_0"]["replies"] == [
        {"command": "Play", "error": "not_yours", "message": "that is not your card"}
    ]
    assert infos["agent_1"]["replies"] == [{"command": "Play", "result": True}]


def test_the_discrete_form_has_no_command_and_then_each_command_with_its_fields():
    env = started(cards, nearest=2, actions="discrete")
    outcomes = []
    for action in range(env.action_space("agent_0").n):
        env.reset(seed=0)
        replies = env.step({"agent_0": action})[4]["agent_0"].get("replies", [{}])
        outcomes.append((replies[0].get("result", replies[0].get("error")), env.world.state.top))
    refused = [("not_yours", 0)] * 2
    assert outcomes == [
        (None, 0),
        *refused,
        (False, 1),
        (True, 1),
        (False, 6),
        (True, 6),
        ("hello", 0),
    ]


def test_any_command_can_be_sent_beside_the_action_and_runs_once():
    env = started(cards, commands=[], frame_skip=3)
    assert env.action_space("agent_0") == spaces.Discrete(1)
    env.command("agent_0", Say(text="hi"))
    env.command("agent_0", "Play", {"card": int(env.ids("agent_0")[1])})
    assert [reply["result"] for reply in env.step({})[4]["agent_0"]["replies"]] == ["hi", False]
    assert env.step({})[4]["agent_0"] == {}


def test_a_command_cannot_name_what_its_agent_cannot_see():
    game = ow.Game("peek", entities=[Card])
    game.on_command(Play)(lambda world, session, command: command.card is not None)
    env = started(game)
    shown, hidden = (env.world.spawn(Card, visibility=ow.Visibility(hidden=h)) for h in (0, 1))
    env.step({})
    for card in (shown, hidden):
        env.command("agent_0", Play(card=card))
    assert [reply["result"] for reply in env.step({})[4]["agent_0"]["replies"]] == [True, False]


def test_a_card_is_observed_by_whom_it_is_shown_to_until_it_is_hidden():
    env = ow.parallel_env(cards, agents=3, nearest=3)
    env.reset(seed=0)
    face = env.world.all(Card)[5].face
    face.show_to(env.session("agent_0"))
    seen = env.step({})[0]
    assert [seen[f"agent_{n}"]["Card"][2].tolist() for n in (0, 1)] == [[1, 8, 0], [0, 0, 0]]
    face.hide_from(env.session("agent_0"))
    assert not env.step({})[0]["agent_0"]["Card"][2].any()


def test_fields_of_variable_size_have_no_columns_and_keep_their_defaults_in_commands():
    class Hand(ow.Node):
        ranks = ow.List(ow.Int(1, 13), max_items=5)
        size = ow.Int(0, 5)

    class Discard(ow.Command):
        ranks = ow.Data(default=[])

    game = ow.Game("hands", state=Hand)
    game.on_command(Discard)(lambda world, session, command: list(command.ranks))
    env = started(game)
    env.world.state.ranks.append(3)
    assert (env.flat_columns, env.action_columns) == (["state.size"], [":command"])
    env.command("agent_0", "Discard", {"ranks": [2, 4]})
    replies = env.step({"agent_0": {":command": 1}})[4]["agent_0"]["replies"]
    assert [reply["result"] for reply in replies] == [[2, 4], []]
