import numpy as np
import pytest

import overworld as ow


@pytest.mark.parametrize(
    ("base", "name", "value"),
    [
        (ow.Node, "audience", ow.Audience.CONTROLLER),
        (ow.Node, "rate_hz", 2),
        (ow.Entity, "visibility", ow.Visibility(hidden=True)),
        (ow.Entity, "migration", ow.Migration.NEAREST),
        (ow.Task, "hidden", True),
    ],
)
def test_an_option_in_a_class_body_is_refused_rather_than_ignored(base, name, value):
    with pytest.raises(ow.DeclarationError, match=rf"class Secret\({base.__name__}, {name}="):
        type("Secret", (base,), {name: value})


@pytest.mark.parametrize("base", [ow.Node, ow.Command, ow.Entity])
def test_a_dataclass_style_member_is_refused(base):
    with pytest.raises(ow.DeclarationError, match=r"Say\.text has a type and no field"):
        type("Say", (base,), {"__annotations__": {"text": str}})


class Health(ow.Node):
    points = ow.Int(0, 100, default=100)


class Unit(ow.Entity):
    health = Health()


def test_a_fraction_written_to_an_int_column_is_refused_by_name():
    units = ow.Simulation(ow.Game("units", entities=[Unit])).world.spawn_many(Unit, 3)
    points = units.health.points
    for bad in (2.7, points - 0.1, np.array([np.nan])):
        with pytest.raises(TypeError, match=r"Unit\.health\.points takes whole numbers"):
            points[points > 0] = bad
    with pytest.raises(TypeError, match=r"Unit\.health\.points takes whole numbers"):
        points -= 0.5
    points[:2] = 7.0
    assert [unit.health.points for unit in units] == [7, 7, 100]
