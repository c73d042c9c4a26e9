"""What goes wrong when a game first puts several kits together."""

import re
from importlib import import_module
from pathlib import Path

import pytest

import overworld as ow
from overworld.kits.combat import Combat
from overworld.kits.damage import heal, hurt
from overworld.kits.law import Law
from overworld.kits.markers import Markers
from overworld.kits.physics import Physics
from overworld.kits.terrain import Terrain, sketch
from overworld.kits.vehicles import Vehicles

PAGE = Path(__file__).parents[2] / "docs" / "kits.md"
MODULES = re.findall(r"^\| \[`(\w+)`\]", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
KITS = [
    kit
    for module in MODULES
    for kit in vars(import_module(f"overworld.kits.{module}")).values()
    if isinstance(kit, type) and issubclass(kit, ow.Kit) and kit.__name__ != "Dispatch"
]
MUSKET = '[musket]\nkind = "hitscan"\ndamage = 40\nrate_hz = 1\nrange_m = 60\n'


class Bare(ow.Entity):
    transform = ow.Transform()


def made(kit):
    return Terrain(sketch(128)) if kit is Terrain else kit()


def test_the_kits_install_in_the_order_of_their_table():
    game = ow.Game("all", size_m=128)
    for kit in KITS:
        assert game.use(made(kit)) is game.kit(kit)
    assert len(KITS) > 15


@pytest.mark.parametrize("kit", KITS)
def test_a_kit_that_is_used_twice_is_refused(kit):
    game = ow.Game("twice", size_m=128)
    game.use(made(kit))
    with pytest.raises(ow.DeclarationError, match=f"uses {kit.__name__} already"):
        game.use(made(kit))


def test_weapons_can_be_added_to_the_stock_ones_that_the_police_carry(tmp_path):
    (own := tmp_path / "own.toml").write_text(MUSKET + MUSKET.replace("musket", "pistol"))
    game = ow.Game("replaced")
    game.use(Combat(own))
    with pytest.raises(ow.DataError, match=r"no weapon 'shotgun'.*Combat\(\[Combat.WEAPONS, "):
        game.use(Law())

    game = ow.Game("added")
    weapons = game.use(Combat([Combat.WEAPONS, own])).weapons
    game.use(Law())
    assert list(weapons) == [*Combat().weapons, "musket"]
    assert weapons["pistol"] == weapons["musket"]
    with pytest.raises(ow.DeclarationError, match="1 to 256 weapons, not 0"):
        Combat([])


@pytest.mark.parametrize(("jail", "cause"), [("gaol", "no place"), ((200, 9), "outside the world")])
def test_a_jail_that_is_nowhere_is_refused(jail, cause):
    game = ow.Game("beat", size_m=128)
    game.use(Law(jail=jail))
    with pytest.raises(ow.DeclarationError, match=f"Law's jail: .*{cause}"):
        ow.Simulation(game)


def test_a_call_names_the_node_that_it_lacks_and_refuses_a_session():
    game = ow.Game("bare", entities=[Bare], size_m=128)
    law, markers = game.use(Law()), game.use(Markers())
    sim = ow.Simulation(game)
    world, session = sim.world, sim.join("ann").session
    combat, fleet, space = game.kit(Combat), Vehicles.of(world), Physics.of(world)
    bare, car = world.spawn(Bare, at=(9, 9), controller=session), fleet.spawn("sedan", (20, 20))
    for node, call in [
        ("Wanted", lambda who: law.set_level(world, who, 1)),
        ("Guide", lambda who: markers.say(world, who, "Hello.")),
        ("Guide", lambda who: markers.mark(world, who, "goal", (1, 1))),
        ("Guide", lambda who: markers.unmark(world, who, "goal")),
        ("Arms", lambda who: combat.give(world, who, "bat")),
        ("Arms", lambda who: combat.fire(world, who, 0)),
        ("Rider", lambda who: fleet.enter(who, car)),
        ("Body", lambda who: space.push(who, (1, 0, 0))),
        ("Character", space.knock_down),
        ("Health", lambda who: hurt(world, who, 1)),
        ("Health", lambda who: heal(world, who, 1)),
    ]:
        with pytest.raises(TypeError, match=rf"a Bare has no {node} node; add `\w+ = {node}\(\)`"):
            call(bare)
        with pytest.raises(TypeError, match="give its `avatar`"):
            call(session)
