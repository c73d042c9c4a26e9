"""What a player is shown on top of the world: a line of text, blips and a route.

It imports `terrain`.
"""
