"""What kits share about noticing: where the players look from, and what can be heard or seen.

It is no kit. It imports the engine and `terrain`.
"""
