"""Small games of residents, whose characters a test writes itself."""

import textwrap

import overworld as ow
from overworld.kits.minds import Decision, Minds, Place
from overworld.kits.sky import Sky

HOME = Place("the hut", "home", (20, 50), 1)
PLACES = (
    HOME,
    Place("the inn", "tavern", (80, 50), 4, spots={"switch": (82, 53)}),
    Place("the stall", "market", (20, 80), 2),
    Place("the mill", "workshop", (20, 20), 2),
    Place("the forge", "furnace", (50, 50), 5),
)
IDLER = """
actions:
  idle: {duration: 1hr, utility: 0.1}
"""


def written(folder, **characters):
    for name, text in characters.items():
        (folder / f"{name}.yaml").write_text(textwrap.dedent(text))
    return [folder / f"{name}.yaml" for name in characters]


class Hamlet:
    """A second is a calendar minute, in which a resident walks 12 m. Nobody chooses by chance."""

    def __init__(self, characters, residents=1, *, kits=(), seed=0, save=None, hz=1, **options):
        self.game = game = ow.Game("hamlet", entities=[Guest], size_m=128, tick_hz=hz, view_m=60)
        for kit in (Sky(speed=60, hour=10), *kits):
            game.use(kit)
        usual = {"places": PLACES, "decision": Decision(temperature=0), "characters": characters}
        self.kit = game.use(
            Minds(residents, walk_m_s=0.2, walks_by_calendar=True, **usual | options)
        )
        self.done = []
        self.kit.on_action(lambda world, mind, step: self.done.append(step.action))
        self.sim = ow.Simulation(game, seed=seed, save=save)
        self.world, self.society = self.sim.world, Minds.of(self.sim.world)
        self.mind = next(iter(self.society), None)

    def minutes(self, count):
        self.sim.run(seconds=count)
        return self

    def guest(self, name, at=(25, 50), **login):
        client = self.sim.join(name, **login)
        self.world.spawn(Guest, at=at, controller=client.session)
        return client


class Guest(ow.Entity):
    transform = ow.Transform()
