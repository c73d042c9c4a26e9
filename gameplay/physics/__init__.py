"""Bodies on a height field: their step, the character controller, rays and ragdolls.

It imports `terrain`, `senses` and `damage`, and uses `population` and `props` where a game has
them.
"""
