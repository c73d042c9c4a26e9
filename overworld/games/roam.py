"""Players spread over an open world of wandering creatures: the main benchmark."""

import overworld as ow
from overworld.games.creatures import Creatures
from overworld.games.walkers import Move, Walkers


class Tunables(ow.Tunables):
    entities = ow.Int(0, 900_000, default=10_000)


# The budget is set out of reach, so that every change in view is sent in the tick that it happens.
game = ow.Game(
    "roam", input=Move, tunables=Tunables, size_m=2000, view_m=150, budget_bytes_per_s=1_000_000
)
game.use(Walkers())
game.use(Creatures())
