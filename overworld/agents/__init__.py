"""Any game as a PettingZoo environment, played straight on an Engine: no links and no encoding.

`entry` imports without the `agents` extra. The other modules may need it.
"""
