"""Wild animals: where they are born, how they are stored when players leave, and what they do.

It imports the engine, `datafiles`, `terrain`, `senses`, `sky`, `population`, `damage` and
`navigation`.
"""
