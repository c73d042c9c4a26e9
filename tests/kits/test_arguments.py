"""Every kit refuses a bad number or type in the same words."""

import math

import pytest

import overworld as ow
from overworld.kits.minds import Decision, Minds
from overworld.kits.people import Pedestrians
from overworld.kits.population import Population
from overworld.kits.sky import Sky
from overworld.kits.traffic import Traffic
from overworld.kits.vehicles import Vehicles


@pytest.mark.parametrize(
    ("made", "name", "value", "wanted"),
    [
        (Decision, "urgency", 2, "is a number from 0 to 1"),
        (Decision, "tedium", "high", "is a number from 0 to 1,000"),
        (Sky, "hour", math.nan, "is a number from 0 to 24"),
        (Population, "linger_s", -1, "is a number from 0 up"),
        (Minds, "residents", True, "is a whole number from 0 to 5,000"),
        (Traffic, "cars", 1.5, "is a whole number from 0 to 10,000"),
        (Pedestrians, "entity", int, "takes a subclass of Pedestrian"),
        (Vehicles, "entity", None, "takes a subclass of Vehicle"),
    ],
)
def test_a_bad_argument_is_refused_with_its_name_and_what_it_takes(made, name, value, wanted):
    with pytest.raises(ow.DeclarationError) as caught:
        made(**{name: value})
    assert str(caught.value) == f"{name} {wanted}, not {value!r}"


def test_a_game_orders_its_system_by_the_name_of_a_kits():
    game, hours = ow.Game("dawn", tick_hz=4), []
    game.use(Sky(speed=3600, hour=6))

    def reading(world):
        return world.all("Calendar")[0].clock.time_s

    game.system(ow.Phase.INPUT, after="turn_sky")(lambda world, dt_s: hours.append(reading(world)))
    game.system(ow.Phase.INPUT, before="turn_sky")(lambda world, dt_s: hours.append(reading(world)))
    ow.Simulation(game).run(seconds=1)
    assert hours[-1] - hours[-2] == 900
