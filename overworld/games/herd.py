"""Animals with nested tasks, lent to the players who roam among them.

It uses every part of migration, so it is what `overworld simulate` is tested with.
"""

from dataclasses import dataclass

import numpy as np

import overworld as ow
from overworld.games.walkers import Move, Player, Walkers

ANIMALS_IN_A_HERD = 10
STARTLED_WITHIN_M = 10


class Tunables(ow.Tunables):
    entities = ow.Int(0, 100_000, default=60)


class Body(ow.Node):
    frights = ow.Int(0, 10**9)


class Stomach(ow.Node, audience=ow.Audience.NEXT_AUTHORITY):
    fullness = ow.Float(0, 1, default=0.5, clamp=True)


class Papers(ow.Node, audience=ow.Audience.SERVER):
    tag = ow.Int(0, 10**6)
    examinations = ow.Int(0, 10**9)


class Animal(ow.Entity, migration=ow.Migration.NEAREST, look=ow.Look(color="#e8b27d", size_m=1.6)):
    transform = ow.Transform(max_speed_m_s=6)
    body = Body()
    stomach = Stomach()
    papers = Papers()
    tasks = ow.Tasks()


class Startle(ow.Message):
    by = ow.Ref()


class Chew(ow.Task, portable=True):
    bites = ow.Int(0, 3)

    def update_authority(self, animal: Animal, world: ow.World) -> ow.Sleep | None:
        if self.bites == 3:
            return None
        self.bites += 1
        animal.stomach.fullness += 0.05
        return ow.Sleep(seconds=1)


class Graze(ow.Task, portable=True, channel="movement"):
    """Walk to a patch near home, eat it, rest, and start again."""

    home_x = ow.Float(0, 10**6)
    home_y = ow.Float(0, 10**6)
    patches = ow.Int(0, 10**9)

    def update_authority(self, animal: Animal, world: ow.World) -> ow.Task:
        self.patches += 1
        patch = np.clip(world.rng.normal((self.home_x, self.home_y), 8), 0, world.size_m)
        return ow.Sequence(ow.GoTo(patch), Chew(), ow.Wait(world.rng.uniform(1, 4)))


class Digest(ow.Task, portable=True, hidden=True, channel="secondary"):
    def update_authority(self, animal: Animal, world: ow.World) -> ow.Sleep:
        animal.stomach.fullness -= 0.1
        return ow.Sleep(seconds=world.rng.uniform(5, 10))


class Examine(ow.Task):
    """It is not portable, so it brings the animal back to the server for as long as it runs."""

    def on_start(self, animal: Animal, world: ow.World) -> None:
        animal.papers.examinations += 1

    def update_authority(self, animal: Animal, world: ow.World) -> ow.Task | None:
        return ow.Wait(1) if self.woken_by is None else None


@dataclass
class Tally(ow.SavedResource):
    startles_sent: int = 0


game = ow.Game(
    "herd",
    entities=[Animal],
    tasks=[Chew, Digest, Examine, Graze],
    input=Move,
    tunables=Tunables,
    resources=[Tally],
    size_m=160,
    view_m=50,
)
game.use(Walkers())


@game.on_start
def populate(world: ow.World) -> None:
    count, rng = world.tunables.entities, world.rng
    homes = rng.uniform(0, world.size_m, (count // ANIMALS_IN_A_HERD + 1, 2))
    mother = None
    for index in range(count):
        x, y = home = homes[index // ANIMALS_IN_A_HERD]
        tag = int(rng.integers(1, 10**6))
        animal = world.spawn(Animal, at=rng.normal(home, 8), papers={"tag": tag})
        animal.tasks.start(Digest())
        if mother is not None and index % ANIMALS_IN_A_HERD == 1:  # each herd has a calf
            animal.tasks.start(ow.Follow(mother, speed_m_s=3))
            world.attach(animal, to=mother)
        else:
            animal.tasks.start(Graze(home_x=x, home_y=y))
        mother = animal


@game.system(ow.Phase.SENSE, every_s=0.5)
def startle(world: ow.World, dt_s: float) -> None:
    for player, animal in world.pairs(Player, Animal, within_m=STARTLED_WITHIN_M):
        world.send(animal, Startle(by=player))
        world.resource(Tally).startles_sent += 1


@game.on_message(Startle, portable=True)
def take_fright(world: ow.World, animal: Animal, message: Startle) -> None:
    animal.body.frights += 1
    if message.by is not None and animal.tasks.find(ow.Flee) is None:
        animal.tasks.start(ow.Flee(message.by, speed_m_s=6, beyond_m=20))


@game.system(ow.Phase.LATE, every_s=1)
def examine(world: ow.World, dt_s: float) -> None:
    if animals := world.all(Animal):
        animals[int(world.rng.integers(len(animals)))].tasks.start(Examine())


@game.metric
def frights(world: ow.World) -> int:
    return int(world.all(Animal).body.frights.sum())


@game.metric
def examinations(world: ow.World) -> int:
    return int(world.all(Animal).papers.examinations.sum())


@game.invariant
def each_startle_counts_once(world: ow.World) -> bool:
    return frights(world) == world.resource(Tally).startles_sent


@game.invariant
def no_animal_is_lost_or_idle(world: ow.World) -> bool:
    busy = [animal for animal in world.all(Animal) if animal.tasks.current("movement")]
    return bool(len(busy) == world.tunables.entities)
