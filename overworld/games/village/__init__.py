"""A hundred residents in three districts, on a calendar of a minute a second."""

from overworld.games.village.assembly import make_village

game = make_village()
