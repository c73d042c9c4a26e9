"""A player's own entities, run ahead of the server by the game's predicted systems."""
