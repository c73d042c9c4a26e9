"""A hundred residents in three districts, on a calendar of a minute a second."""

from overworld.games.village.assembly import make_village
from overworld.kits.population import Population

# Everyone walks in every tick. The bands set only how often a resident reconsiders.
game = make_village(Population(bands={25: 1, 60: 1}, far_ticks=1, unseen_ticks=1, linger_s=None))
