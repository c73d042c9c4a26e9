"""Turning a source into baked land.

`source` and `reading` take the files in. `planning` makes coarse fields and a list of features for
the whole land, `recipes` cuts those up by tile, and `painting` makes a tile and its map from one
recipe alone. `baker` runs all that into a `folder`, and `cache` does it on first use.
"""
