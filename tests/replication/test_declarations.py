"""Mistakes in declaring and naming state are reported where they are made."""

import pytest
from twins import zoo
from twins.zoo import Stats

import overworld as ow


def node(**members):
    return type("Part", (ow.Node,), members)


def entity(**members):
    return type("Thing", (ow.Entity,), members)


def run(**members):
    ow.Simulation(ow.Game("mistaken", entities=[entity(**members)]))


MISTAKES = {
    r"Thing\.id: a node cannot have this name": lambda: entity(id=Stats()),
    r"Thing\.controller: a node cannot": lambda: entity(controller=Stats()),
    r"Part\.audience: a field cannot": lambda: node(audience=ow.Bool()),
    r"Part\._hidden: a field cannot": lambda: node(_hidden=ow.Bool()),
    r"Thing\.health is a field": lambda: entity(health=ow.Int(0, 1)),
    r"write Stats\(\.\.\.\)": lambda: entity(stats=Stats),
    r"Part\.on has a stray comma": lambda: node(on=(ow.Bool(),)),
    r"Part\.on is declared with ':'": lambda: node(__annotations__={"on": ow.Bool()}),
    "Did you mean 'health'": lambda: Stats(helth=1),
    r"default of Thing\.stats\.health must be": lambda: run(stats=Stats(health=101)),
    "audience takes an ow.Audience": lambda: Stats(audience="server"),
    "rate_hz must be a number above 0": lambda: Stats(rate_hz=0),
    "wider than its parent": lambda: run(
        part=node(stats=Stats(audience=ow.Audience.EVERYONE))(audience=ow.Audience.SERVER)
    ),
    "declared as `transform`": lambda: run(place=ow.Transform()),
    "is for everyone in scope": lambda: run(transform=ow.Transform(audience=ow.Audience.SERVER)),
    "more than 48 fields": lambda: run(part=node(**{f"f{n}": ow.Bool() for n in range(49)})()),
    "more than 48 nodes": lambda: run(**{f"n{n}": Stats() for n in range(49)}),
    "two different entity types": lambda: ow.Simulation(
        ow.Game("g", entities=[entity(), entity()])
    ),
    "the lower first": lambda: ow.Int(5, 1),
    "needs whole numbers": lambda: ow.Int(0, 1.5),
    r"more than 2\*\*51 steps": lambda: ow.Float(0, float("inf")),
    "step must be above 0": lambda: ow.Float(0, 1, step=0),
    "narrower than its step": lambda: ow.Float(0, 1, step=2),
    "2 to 32 bits": lambda: ow.Angle(bits=64),
    "different names": lambda: ow.Enum("a", "a"),
    "max_chars is from 1": lambda: ow.Text(max_chars=0),
    "Send a Text in a command": lambda: type("Keys", (ow.Input,), {"say": ow.Text()}),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistaken_declaration_says_what_is_wrong(message):
    with pytest.raises(ow.DeclarationError, match=message):
        MISTAKES[message]()


@pytest.mark.parametrize(
    ("use", "meant"),
    [
        (lambda animal: animal.stats.helth, "health"),
        (lambda animal: setattr(animal.stats, "helth", 1), "health"),
        (lambda animal: animal.stat, "stats"),
        (lambda animal: setattr(animal, "stat", 1), "stats"),
        (lambda animal: animal.gear.puch, "pouch"),
    ],
)
def test_a_misspelt_name_suggests_the_right_one(use, meant):
    animal = ow.Simulation(zoo.make_game()).world.spawn(zoo.Animal)
    with pytest.raises(AttributeError, match=f"Animal.* has no .* Did you mean '{meant}'"):
        use(animal)


def test_a_node_cannot_be_replaced():
    animal = ow.Simulation(zoo.make_game()).world.spawn(zoo.Animal)
    with pytest.raises(AttributeError, match="assign to its fields"):
        animal.stats = Stats()
