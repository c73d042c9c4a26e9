"""`overworld new`: the templates of a first game, and what writes them. It imports no numba."""
