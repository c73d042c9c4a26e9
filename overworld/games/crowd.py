"""Players who can all see each other: the worst case for fan-out, and a test of the budget."""

import overworld as ow
from overworld.games.creatures import Creatures
from overworld.games.walkers import Move, Walkers


class Tunables(ow.Tunables):
    entities = ow.Int(0, 900_000, default=0)


game = ow.Game("crowd", input=Move, tunables=Tunables, size_m=100, view_m=150)
game.use(Walkers())
game.use(Creatures())
