"""Who is told about which entity."""

import pytest
from twins import zoo
from twins.zoo import Board, Rock

import overworld as ow


@pytest.fixture
def sim():
    return ow.Simulation(zoo.make_game(view_m=20, leave_ratio=1.5))


def sees(client, entity):
    return client.world.get(entity.id) is not None


def test_an_entity_enters_at_one_radius_and_leaves_at_a_wider_one(sim):
    ann, _ = zoo.join(sim, at=(0, 0))
    rock = sim.world.spawn(Rock)
    for rock.transform.x, is_seen in [
        (20.1, False),
        (20, True),
        (30, True),
        (30.1, False),
        (25, False),
    ]:
        sim.step()
        assert sees(ann, rock) == is_seen


@pytest.mark.parametrize(
    ("rule", "x", "seen_by"),
    [
        ({}, 5, {"red", "blue", None}),
        ({}, 90, set()),
        ({"always": True}, 90, {"red", "blue", None}),
        ({"hidden": True}, 5, set()),
        ({"hidden": True, "always": True}, 5, set()),
        ({"team": "red"}, 5, {"red"}),
        ({"team": "red"}, 90, set()),
        ({"team": "red", "always": True}, 90, {"red"}),
    ],
)
def test_a_rule_decides_who_sees_an_entity_and_its_controller_always_does(sim, rule, x, seen_by):
    clients = {team: zoo.join(sim, at=(0, 0))[0] for team in ("red", "blue", None)}
    for team, client in clients.items():
        client.session.team = team
    owner, _ = zoo.join(sim, at=(50, 100))
    rock = sim.world.spawn(Rock, at=(x, 0), controller=owner.session)
    sim.step()
    rock.visibility = ow.Visibility(**rule)
    sim.step()
    assert {team for team, client in clients.items() if sees(client, rock)} == seen_by
    assert sees(owner, rock)


def test_a_session_with_no_viewpoint_sees_only_what_has_no_place(sim):
    ann, rock, board = sim.join(), sim.world.spawn(Rock), sim.world.spawn(Board)
    sim.step()
    assert (sees(ann, rock), sees(ann, board)) == (False, True)
    ann.session.viewpoint = (5, 5)
    sim.step()
    assert sees(ann, rock)


def test_a_type_can_start_hidden():
    class Trap(ow.Entity, visibility=ow.Visibility(hidden=True)):
        pass

    sim = ow.Simulation(ow.Game("traps", entities=[Trap]))
    ann, traps = sim.join(), sim.world.spawn_many(Trap, 3)
    traps[1:].visibility = ow.Visibility()
    sim.step()
    assert [sees(ann, trap) for trap in traps] == [False, True, True]
