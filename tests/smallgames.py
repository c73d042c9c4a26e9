"""The types that the engine's tests build their small games from."""

import overworld as ow

CENTRE = (500, 500)
FAR = (900, 900)


class Health(ow.Node):
    points = ow.Int(0, 100, default=100)


class Collar(ow.Node):
    name = ow.Text(max_chars=16)
    owner = ow.Ref()
    mood = ow.Enum("calm", "cross")
    tricks = ow.Data()


class Hero(ow.Entity):
    transform = ow.Transform()
    health = Health()


class Dog(ow.Entity):
    transform = ow.Transform()
    vigour = Health()
    collar = Collar()


class Rock(ow.Entity):
    transform = ow.Transform()


class Rule(ow.Entity):
    collar = Collar()


class Pad(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    gear = ow.Int(0, 5, default=1)
    fire = ow.Bool()
    stance = ow.Enum("stand", "crouch")


class Bark(ow.Event):
    n = ow.Int(0, 1_000_000)
    by = ow.Ref()


class Hurt(ow.Message):
    points = ow.Int(0, 100, default=1)


class Ask(ow.Command):
    n = ow.Int(0, 1000)
    about = ow.Ref()


def small_game(**options):
    """A world of 1,000 m, seen to 100 m, in which nothing happens yet."""
    return ow.Game("small", entities=[Hero, Dog, Rock, Rule], events=[Bark], input=Pad, **options)


def hero_game(**options):
    """The same, with a Hero at the centre for each player."""
    game = small_game(**options)

    @game.on_join
    def enter(world, session):
        world.spawn(Hero, at=CENTRE, controller=session)

    return game


def empty_world(**options):
    return ow.Simulation(small_game(), **options).world


def steps(sim, count):
    for _ in range(count):
        sim.step()


def barks(client):
    return [event.n for event in client.take_events()]
