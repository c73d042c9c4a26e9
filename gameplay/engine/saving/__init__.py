"""One world as plain data, and back. Where the data is kept is `overworld.saving`'s concern.

`capturing` copies a world, `document` encodes and decodes the copy, `migrating` and `fitting` bring
it up to date with the game's declarations, and `restoring` puts it in a new engine.
"""
