"""`roam`, with a task on each creature that wakes every 5 s on average and changes a field."""

import overworld as ow
from overworld.games import roam
from overworld.games.creatures import Creature, Creatures
from overworld.games.walkers import Move, Walkers


class Sleeper(Creature):
    tasks = ow.Tasks()


class Doze(ow.Task):
    naps = ow.Int(0, 10**9)

    def update_authority(self, sleeper: Sleeper, world: ow.World) -> ow.Sleep:
        self.naps += 1
        return ow.Sleep(seconds=10 * world.rng.random())


game = ow.Game(
    "sleepers",
    input=Move,
    tasks=[Doze],
    tunables=roam.Tunables,
    size_m=roam.game.size_m,
    view_m=roam.game.view_m,
    budget_bytes_per_s=roam.game.budget_bytes_per_s,
)
game.use(Walkers())
game.use(Creatures(Sleeper))


@game.on_start
def doze(world: ow.World) -> None:
    for sleeper in world.all(Sleeper):
        sleeper.tasks.start(Doze())
